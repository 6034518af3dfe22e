//! `polyasm inspect`: a description as text or as JSON.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use bstr::ByteSlice;
use clap::Args;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::console;
use super::host::{real_host, write_all};
use crate::host::STANDARD_OUTPUT;
use crate::machines::TARGETS;
use crate::output::json;
use crate::program::Output;
use crate::source::{Diagnostic, Diagnostics, MessageFormat, Result, Sources, escaped, limits};
use crate::target::description::{Description, Table, Topic, Value};

/// One long name does not push every row's later columns aside.
const WIDEST_COLUMN: usize = 40;
const JSON_VERSION: u32 = 1;

#[derive(Args)]
pub struct Flags {
    /// A z88dk object or library, a Nova a.out or tape, an Audr32 mf file or a DCPU-16 overlay disk
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(flags: &Flags) -> ExitCode {
    let sources = Sources::new(real_host());
    let mut diagnostics = Diagnostics::new(&sources);
    diagnostics.report(inspect(flags, &sources));
    console::conclude(&diagnostics, MessageFormat::Human)
}

/// Prints what can be read before it gives any fault.
fn inspect(flags: &Flags, sources: &Sources) -> Result<()> {
    let path = flags.file.as_path();
    let file = sources.bytes(sources.read_input(path)?);
    let Some((target, description)) = TARGETS.iter().find_map(|target| Some((target.name, target.describe?(file)?)))
    else {
        return Err(Diagnostic::error(
            path,
            "this is no z88dk object or library, Nova a.out or tape, Audr32 mf file or overlay disk",
        )
        .help("a raw image has no header; `polyasm dis` shows its instructions"));
    };
    let shown = if flags.json {
        json::to_text(&Json { description: &description, target }, &limits::OUTPUT_SIZE)?
    } else {
        text(&description, description.kind).into_bytes()
    };
    write_all(&[Output::new(STANDARD_OUTPUT, shown)])?;
    let Some(fault) = &description.fault else { return Ok(()) };
    Err(Diagnostic::error(path, format!("cannot read all of this {}: {fault}", description.kind)))
}

fn text(description: &Description, title: &str) -> String {
    let header = description.header.iter().map(|(key, value)| vec![key.replace('_', " "), cell(value)]);
    let mut shown = format!("{title}\n{}", aligned(&header.collect::<Vec<_>>()));
    for (topic, table) in Topic::NAMES.iter().zip(&description.tables).filter(|(_, table)| !table.rows.is_empty()) {
        let heading = table.columns.iter().map(|column| column.replace('_', " ").to_uppercase()).collect();
        let rows = table.rows.iter().map(|row| row.iter().map(cell).collect());
        _ = write!(shown, "\n{topic}\n{}", aligned(&[heading].into_iter().chain(rows).collect::<Vec<_>>()));
    }
    for (member, number) in description.members.iter().zip(1..) {
        _ = write!(shown, "\n{}", text(member, &format!("member {number}: {}", member.kind)));
    }
    shown
}

fn cell(value: &Value) -> String {
    match value {
        Value::Absent => "-".into(),
        Value::Flag(flag) => if *flag { "yes" } else { "no" }.into(),
        Value::Address(number @ 0..) => format!("{number:#06x}"),
        Value::Address(number) | Value::Count(number) => number.to_string(),
        Value::Text(text) if text.is_empty() => "\"\"".into(),
        Value::Text(text) => escaped(text).into_owned(),
    }
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count().min(WIDEST_COLUMN)).max();
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(width_of).collect();
    let line = |row: &Vec<String>| {
        let padded: String = row.iter().zip(&widths).map(|(cell, &width)| format!("  {cell:width$}")).collect();
        format!("{}\n", padded.trim_end())
    };
    rows.iter().map(line).collect()
}

struct Json<'a> {
    description: &'a Description<'a>,
    target: &'a str,
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Description { format, header, tables, members, fault, .. } = self.description;
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("version", &JSON_VERSION)?;
        object.serialize_entry("target", self.target)?;
        object.serialize_entry("format", format)?;
        object.serialize_entry("header", &Object(header.iter().map(|(key, value)| (key, value))))?;
        for (topic, Table { columns, rows }) in Topic::NAMES.iter().zip(tables) {
            object.serialize_entry(topic, &Vec::from_iter(rows.iter().map(|row| Object(columns.iter().zip(row)))))?;
        }
        let members = members.iter().map(|description| Json { description, target: self.target });
        object.serialize_entry("members", &Vec::from_iter(members))?;
        object.serialize_entry("error", fault)?;
        object.end()
    }
}

/// Keys and values, which keep their order.
struct Object<I>(I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Object<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Absent => serializer.serialize_none(),
            Value::Flag(flag) => serializer.serialize_bool(*flag),
            Value::Address(number) | Value::Count(number) => serializer.serialize_i64(*number),
            Value::Text(text) => serializer.serialize_str(&text.to_str_lossy()),
        }
    }
}
