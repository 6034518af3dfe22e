//! Positions, projects, and what a server must survive.

use std::fs;

use serde_json::{Value, json};

use super::editor::{Editor, assert_one, items};
use crate::support::Sandbox;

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
    assert!(editor.hover(("a.tal", "ret")).ends_with("0x0000: c9, cycles: 10"));
    sandbox.write("polyasm.toml", "target = 'audr32'");
    assert!(editor.hover(("a.tal", "ret")).ends_with("0x40330000: 08 00"));

    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("a.s", "ret");
    assert_one(&mut editor, "a.s:1:1: the file ending does not tell the machine");
}

#[test]
fn the_target_follows_the_settings() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("a.s", "ret");
    let mut bytes_after = |settings| {
        editor.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
        editor.hover(("a.s", "ret")).lines().last().unwrap_or_default().to_owned()
    };
    assert_eq!(bytes_after(json!({ "polyasm": { "target": "z80" } })), "0x0000: c9, cycles: 10");
    assert_eq!(bytes_after(Value::Null), "0x0000: c9, cycles: 10");
    assert_eq!(bytes_after(json!({ "polyasm": { "target": "audr32" } })), "0x40330000: 08 00");
    assert_eq!(bytes_after(json!({ "polyasm": { "target": "" } })), "");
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
    assert!(editor.hover(("a.tal", "INC")).ends_with("0x0100: 01"));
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
    for (body, code, id) in [
        (&b"{{{"[..], -32700, Value::Null),
        (b"\"\xff\"", -32700, Value::Null),
        (&[b'['; 10_000], -32700, Value::Null),
        (b"[]", -32600, Value::Null),
        (br#"{ "id": {}, "method": "shutdown" }"#, -32600, Value::Null),
        (br#"{ "id": "x", "method": 7 }"#, -32600, json!("x")),
    ] {
        editor.send_frame(body);
        let response = editor.response();
        assert_eq!((&response["error"]["code"], response.get("id")), (&json!(code), Some(&id)));
    }
    editor.send_bytes(b"Content-Length: many\r\n\r\n");
    assert_eq!(editor.response()["error"]["code"], -32700);
    assert_eq!(editor.request("initialize", json!({})).unwrap_err().0, -32600);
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

#[test]
fn initialize_comes_first() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::spawn(&sandbox, &["--stdio"]);
    editor.set("a.tal", ";gone");
    assert_eq!(editor.request("shutdown", Value::Null).unwrap_err().0, -32002);
    assert_eq!(editor.request("initialize", json!(7)).unwrap_err().0, -32602);
    editor.request("initialize", json!({ "processId": null, "rootUri": null, "capabilities": {} })).unwrap();
    assert_eq!(editor.diagnostics(), [""; 0]);
    assert_eq!(editor.hang_up(), Some(1));
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_the_process_of_its_client() {
    use std::process::{Command, Stdio};

    let sandbox = Sandbox::new();
    for is_flag in [true, false] {
        let mut client = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let flag = format!("--clientProcessId={}", client.id());
        let mut editor = Editor::spawn(&sandbox, &["--stdio", &flag][..1 + usize::from(is_flag)]);
        editor.request("initialize", json!({ "processId": (!is_flag).then(|| client.id()) })).unwrap();
        assert_eq!(editor.diagnostics(), [""; 0]);
        client.wait().unwrap();
        assert_eq!(editor.status(), Some(1));
    }
}

#[cfg(unix)]
#[test]
fn a_source_cannot_read_the_messages_of_the_editor() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("a.z80", "include \"/dev/stdin\"");
    assert_one(&mut editor, "a.z80:1:1: cannot read `/dev/stdin`: a server reads only regular files");
}

#[test]
fn a_plain_client_gets_only_what_the_protocol_began_with() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start_with(&sandbox, json!({ "capabilities": {} }));
    editor.set("a.z80", "m macro\nendm\nN equ 1\nit: nop\nit: jp gone");
    editor.set("b.z80", "include \"a.z80\"");
    let shown = editor.diagnostics();
    assert!(shown[0].ends_with("a.z80:4:1: the first definition"), "{shown:?}");
    let published = &editor.published[&editor.uri("a.z80")];
    assert_eq!((published.get("version"), published["diagnostics"][0].get("relatedInformation")), (None, None));
    assert_eq!(editor.capabilities["renameProvider"], true);
    assert_eq!(editor.ask_of("codeAction", "a.z80"), json!([]));
    assert_eq!(editor.ask("hover", ("a.z80", "nop"), json!({})).unwrap()["contents"]["kind"], "plaintext");
    for list in
        [editor.ask_of("documentSymbol", "a.z80"), editor.ask("completion", ("a.z80", "nop"), json!({})).unwrap()]
    {
        assert!(items(&list).count() >= 3 && items(&list).all(|item| item["kind"].as_u64() <= Some(18)), "{list}");
    }
    assert_eq!(editor.asked, [""; 0]);
}

#[test]
fn a_client_chooses_its_tokens_its_folds_and_its_markup() {
    let sandbox = Sandbox::new();
    let features = json!({
        "semanticTokens": { "tokenTypes": ["comment", "function"], "tokenModifiers": [] },
        "foldingRange": { "rangeLimit": 1 },
        "hover": { "contentFormat": ["markdown", "plaintext"] },
    });
    let mut editor = Editor::start_with(&sandbox, json!({ "capabilities": { "textDocument": features } }));
    editor.set("a.z80", "a1: ; ```*x*\n nop\na2:\n nop");
    assert_eq!(editor.tokens("a.z80"), ["a1:function ; ```*x*:comment", "a2:function"]);
    assert_eq!(editor.ask_of("foldingRange", "a.z80"), json!([{ "startLine": 0, "endLine": 1 }]));
    assert_eq!(editor.hover(("a.z80", "a1")), "````text\nlabel a1 = 0x0000 (0)\n```*x*\n````");
}

#[test]
fn an_edit_to_one_file_refreshes_the_hints_of_another() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("a.z80", "include \"b.inc\"\nld a,N");
    editor.set("b.inc", "N equ 1");
    editor.diagnostics();
    editor.asked.clear();
    editor.set("b.inc", "N equ 2");
    assert_eq!(editor.ask_of("inlayHint", "a.z80")[0]["label"], "   3e 02, 7 cycles");
    assert_eq!(editor.asked, ["workspace/semanticTokens/refresh", "workspace/inlayHint/refresh"]);
}
