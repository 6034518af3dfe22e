//! The JSON Schemas of `polyasm.toml` and of test files, made from the flags and the keys.
//!
//! `REFRESH=1 cargo test --lib schemas` writes `editors/schemas/` again.

use std::collections::BTreeSet;
use std::{env, fs};

use clap::{Arg, ArgAction, Args, Command};
use serde_json::{Map, Value, json};

use crate::machines::{MachineRunFlags, TARGETS};
use crate::project::{RunSettings, Settings};
use crate::run::testing::TestFile;
use crate::target::system::checks as run_checks;

fn document(title: &str, properties: Map<String, Value>) -> Value {
    let mut schema = table(properties);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = title.into();
    schema
}

fn table(properties: Map<String, Value>) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// One item stands for a list of itself.
fn list_of(item: Value) -> Value {
    json!({ "anyOf": [{ "type": "array", "items": item }, item] })
}

fn text_or_number() -> Value {
    json!({ "type": ["string", "integer"] })
}

fn settings() -> Map<String, Value> {
    let command = RunSettings::augment_args(Settings::augment_args(Command::default()));
    let setting = |flag: &Arg| {
        let key = flag.get_long().unwrap_or("sources");
        let mut schema = match flag.get_action() {
            ArgAction::SetTrue => json!({ "type": "boolean" }),
            ArgAction::Append => list_of(value_of(key, flag)),
            _ => value_of(key, flag),
        };
        schema["description"] = flag.get_help().expect("every flag has its help").to_string().into();
        (key.to_owned(), schema)
    };
    command.get_arguments().map(setting).collect()
}

fn value_of(key: &str, flag: &Arg) -> Value {
    let targets = TARGETS.iter();
    let names: BTreeSet<&str> = match key {
        "target" => targets.map(|target| target.name).collect(),
        "cpu" => targets.flat_map(|target| target.cpus).copied().collect(),
        "dialect" => targets.flat_map(|target| target.dialects).map(|dialect| dialect.name).collect(),
        "format" => targets.flat_map(|target| target.all_formats()).map(|format| format.name).collect(),
        "system" => targets.flat_map(|target| MachineRunFlags::default().of(target).systems()).copied().collect(),
        "allow" | "warn" | "deny" => {
            let checks = targets.flat_map(|target| target.checks).chain(run_checks::ALL);
            checks.map(|check| check.name).chain(["all"]).collect()
        }
        _ => {
            let choices = Vec::from_iter(flag.get_possible_values().iter().map(|choice| choice.get_name().to_owned()));
            return if choices.is_empty() { text_or_number() } else { json!({ "enum": choices }) };
        }
    };
    // `cpu = 8080` needs no quotes.
    let numbers = names.iter().filter_map(|name| name.parse::<u32>().ok()).map(Value::from);
    json!({ "enum": Vec::from_iter(names.iter().copied().map(Value::from).chain(numbers)) })
}

fn key_of_test(key: &str) -> Value {
    let text = || json!({ "type": "string" });
    let values = || list_of(text_or_number());
    let table_of = |value| json!({ "type": "object", "additionalProperties": value });
    let (mut schema, description) = match key {
        "name" => (text(), "Different for each test of a file"),
        "call" => (text_or_number(), "The place to call. Without it, the whole program runs."),
        "setup" => (values(), "Places to call first. Their cycles and output do not count."),
        "stubs" => (values(), "Places that return at once, such as routines of a ROM"),
        "for" => (table_of(values()), "Variables, each with a range such as \"0..256\" or a list"),
        "samples" => (text_or_number(), "Runs only so many combinations of the variables"),
        "set" => (table_of(text_or_number()), "Registers and memory, with their values"),
        "memory" => (table_of(values()), "Places, each with its data"),
        "stack" => (values(), "Values that are pushed before the call, first to last"),
        "args" => (list_of(text()), "The program's arguments"),
        "stdin" => (values(), "The console's input, as a string or a list of bytes"),
        "expect" => (values(), "Expressions that must not be 0 afterwards"),
        "expect-memory" => (table_of(values()), "Places, each with the data that it must hold"),
        "expect-stack" => (values(), "Uxn's whole working stack, bottom first"),
        "keeps" => (list_of(text()), "Registers that must end as they began"),
        "stdout" => (values(), "The console's exact output, as a string or a list of bytes"),
        "status" => (text_or_number(), "The exit status, by default 0"),
        "max-cycles" => (text_or_number(), "The most that one run may take"),
        _ => panic!("the key `{key}` of a test has no schema"),
    };
    schema["description"] = description.into();
    schema
}

fn test_file() -> Value {
    let mut test = table(TestFile::keys().map(|key| (key.to_owned(), key_of_test(key))).collect());
    test["required"] = json!(["name"]);
    let mut tests = list_of(json!({ "$ref": "#/definitions/test" }));
    tests["description"] = "The tests, each a table [[test]]".into();
    let mut properties = settings();
    properties.insert("test".into(), tests);
    let mut schema = document("A test file of polyasm", properties);
    schema["definitions"] = json!({ "test": test });
    schema
}

#[test]
fn the_shipped_schemas_are_up_to_date() {
    for (name, schema) in [("polyasm", document("polyasm.toml", settings())), ("test", test_file())] {
        let path = format!("{}/editors/schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
        let text = format!("{schema:#}\n");
        if env::var_os("REFRESH").is_some() {
            fs::write(path, text).unwrap();
        } else {
            assert!(fs::read_to_string(&path).unwrap() == text, "{path} is out of date");
        }
    }
}
