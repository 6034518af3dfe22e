//! Positions, projects, and what a server must survive.

use std::fs;

use serde_json::{Value, json};

use super::editor::Editor;
use crate::support::Sandbox;

#[track_caller]
fn assert_one(editor: &mut Editor, start: &str) {
    let shown = editor.diagnostics();
    assert!(shown.len() == 1 && shown[0].starts_with(start), "{shown:?}");
}

#[test]
fn columns_count_utf_16_unless_agreed_otherwise() {
    for (offered, column) in [(json!([]), 10), (json!(["utf-7", "utf-8"]), 13), (json!(["utf-32"]), 9)] {
        let sandbox = Sandbox::new();
        let capabilities = json!({ "general": { "positionEncodings": offered } });
        let mut editor = Editor::start_with(&sandbox, json!({ "capabilities": capabilities }));
        editor.set("a.tal", "\u{feff}01\r\n( é🙂 ) ;gone");
        assert_one(&mut editor, &format!("a.tal:2:{}: ", column - 1));
        let range = json!({ "start": { "line": 1, "character": column - 2 }, "end": { "line": 1, "character": 99 } });
        let document = json!({ "uri": editor.uri("a.tal"), "version": 9 });
        let changes = json!([{ "range": range, "text": "02 ;lost" }]);
        editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        assert_one(&mut editor, &format!("a.tal:2:{}: ", column + 2));
    }
}

#[test]
fn the_target_comes_from_the_project_then_the_editor_then_the_ending() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start_with(&sandbox, json!({ "initializationOptions": { "target": "z80" } }));
    editor.set("a.tal", "ret");
    assert_eq!(editor.hover(("a.tal", "ret")), "0x0000: c9, cycles: 10");
    sandbox.write("polyasm.toml", "target = 'audr32'");
    assert_eq!(editor.hover(("a.tal", "ret")), "0x40330000: 08 00");

    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("a.s", "ret");
    assert_one(&mut editor, "a.s:1:1: the file ending does not tell the machine");
}

#[test]
fn an_included_file_is_judged_as_part_of_its_includer() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("part.tal", "main");
    assert_one(&mut editor, "part.tal:1:1: ");
    editor.set("whole.tal", "@main ~part.tal");
    assert_eq!(editor.diagnostics(), [""; 0]);
    assert_eq!(editor.places("definition", ("part.tal", "main")), ["whole.tal:1"]);
}

#[test]
fn a_deleted_file_and_a_broken_project_are_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("polyasm.toml", "sources = ['a.tal']").write("a.tal", "~b.tal").write("b.tal", "01");
    let mut editor = Editor::start(&sandbox);
    editor.open("a.tal");
    assert_eq!(editor.diagnostics(), [""; 0]);
    fs::remove_file(sandbox.path("b.tal")).unwrap();
    assert_one(&mut editor, "a.tal:1:1: cannot find the file");
    editor.set("a.tal", "INC");
    sandbox.write("polyasm.toml", "\nsources = [");
    assert_one(&mut editor, "polyasm.toml:2:");
    assert_eq!(editor.hover(("a.tal", "INC")), "0x0100: 01");
}

#[test]
fn places_ignore_line_markers() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("a.z80", "c_line 70, \"a.c\"\nhere: jp here\njp gone");
    assert_one(&mut editor, "a.z80:3:");
    assert_eq!(editor.places("definition", ("a.z80", "jp ¦here")), ["a.z80:2"]);
}

#[test]
fn m4_is_not_started() {
    let sandbox = Sandbox::new();
    sandbox.write("polyasm.toml", "target = 'z80'\nsources = ['a.asm.m4']").write("a.asm.m4", "syscmd(`touch ran')");
    let shown = Editor::start(&sandbox).diagnostics();
    assert!(shown[0].contains("needs m4") && !sandbox.path("ran").exists(), "{shown:?}");
}

#[test]
fn bad_messages_get_errors_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.send_bytes(b"Content-Length: 3\r\n\r\n{{{");
    editor.notify("textDocument/didOpen", json!(7));
    assert_eq!(editor.request("textDocument/unknown", json!({})).unwrap_err().0, -32601);
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err().0, -32602);
    let far = json!({ "textDocument": { "uri": "untitled:1" }, "position": { "line": 9, "character": 9 } });
    assert_eq!(editor.request("textDocument/hover", far), Ok(Value::Null));
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err().0, -32600);
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::start(&sandbox).exit(), Some(1));
}
