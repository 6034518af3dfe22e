//! `polyasm.toml` and test files.

use serde_json::{Value, json};

use super::editor::{Editor, assert_one, items, start};
use crate::support::Sandbox;

#[test]
fn a_fault_of_the_project_is_shown_at_its_key() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "nop");
    let mut editor = Editor::start(&sandbox);
    for (text, fault) in [
        ("sources = ['a.z80']\ncpu = 'z81'", "2:1: unknown CPU"),
        ("target = 'z80'\ncpu = 'z81'", "2:1: unknown CPU"),
        ("sources = ['a.z80']\nmax-cycles = 'many'", "2:14: `many` is no value"),
        ("sources = ['a.z80']\nsystem = 'zx49'", "2:1: unknown system"),
        ("sources = ['a.z80']\nallow = 'nothing'", "2:1: --allow names `nothing`"),
        ("sources = ['b.z80']", "1:1: b.z80: cannot read the file"),
        ("sources = ['a.z80']\norigim = 1", "2:1: unknown key `origim`"),
    ] {
        editor.set("polyasm.toml", text);
        assert_one(&mut editor, &format!("polyasm.toml:{fault}"));
    }
    assert_eq!(editor.fix("polyasm.toml", 0).unwrap(), "Change `origim` to `origin`");
    editor.set("Cargo.toml", "[package]");
    assert_eq!(editor.diagnostics(), [""; 0]);
    assert_eq!(editor.ask("completion", ("polyasm.toml", "origin"), json!({})), Ok(Value::Null));
}

#[test]
fn a_test_file_has_the_faults_that_polyasm_test_finds_before_a_run() {
    for target in ["uxn", "dcpu16", "nova", "audr32", "z80"] {
        let sandbox = Sandbox::new();
        sandbox.succeed(&format!("polyasm new --target {target} game"));
        let mut editor = Editor::start(&sandbox);
        let name = "game/main.test.toml";
        editor.open(name);
        assert_eq!(editor.diagnostics(), [""; 0]);
        for fault in ["call = 'nowhere'\nexpect = [1]", "keeps = ['zz']", "kepes = ['a']", "status = ["] {
            let text = format!("{}\n[[test]]\nname = 'new'\n{fault}\n", sandbox.read_text(name));
            editor.set(name, &text);
            let shown = Vec::from_iter(editor.diagnostics().iter().map(|message| message.replace('\n', "; ")));
            sandbox.write("game/other.test.toml", text);
            let printed = sandbox.fail("polyasm test --message-format short game/other.test.toml", 1);
            assert_eq!(shown, [printed.trim_end().replace(" error:", "").replace("other.test", "main.test")]);
        }
    }
}

#[test]
fn a_test_follows_the_unsaved_program_and_never_runs_it() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/a.z80", "spin: jr spin");
    let mut editor = Editor::start(&sandbox);
    editor
        .set("sub/a.test.toml", "sources = 'a.z80'\nmap = 'a.map'\n[[test]]\nname = 'a'\ncall = 'spin'\nexpect = [0]");
    assert_eq!(editor.diagnostics(), [""; 0]);
    editor.set("sub/a.z80", "turn: jr turn");
    assert_one(&mut editor, "sub/a.test.toml:5:9: `spin` is no variable");
    editor.set("sub/a.z80", "jp gone");
    assert_one(&mut editor, "sub/a.z80:1:4: `gone` is not defined");
    assert_eq!(std::fs::read_dir(sandbox.path("sub")).unwrap().count(), 1, "the server writes nothing");
}

#[test]
fn each_test_is_a_symbol_whatever_is_wrong_elsewhere() {
    let text = "\u{feff}sources = 'gone.z80'\n[[test]]\nname = 'é one'\n[test.set]\na = [\n1]\n\n# Next\n[[test]]\nodd = 1\n\
                name = \"a \\\"b\\\"\"\n[[test]]\ncall = ";
    let sandbox = Sandbox::new();
    sandbox.write("a.test.toml", text);
    let mut editor = Editor::start(&sandbox);
    for _ in ["closed", "open"] {
        let symbols = editor.ask_of("documentSymbol", "a.test.toml");
        let shown = |symbol: &Value| {
            let end = start(&json!({ "start": symbol["range"]["end"] }));
            let selected = editor.spelling("a.test.toml", &symbol["selectionRange"]);
            format!(
                "{} {} {}-{end} {selected}",
                symbol["name"].as_str().unwrap(),
                symbol["kind"],
                start(&symbol["range"])
            )
        };
        let expected = ["é one 12 2:1-6:3 é one", r#"a "b" 12 9:1-11:17 "a \"b\"""#];
        assert_eq!(Vec::from_iter(items(&symbols).map(shown)), expected);
        editor.open("a.test.toml");
    }
    let mut editor = Editor::start_with(&sandbox, json!({ "capabilities": {} }));
    assert_eq!(start(&editor.ask_of("documentSymbol", "a.test.toml")[1]["location"]["range"]), "9:1");
}
