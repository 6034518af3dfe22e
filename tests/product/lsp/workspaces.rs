//! Which program a file belongs to, and under which URI the editor hears of it.

use serde_json::json;

use super::editor::{Editor, assert_one};
use crate::support::Sandbox;

fn open_as(editor: &mut Editor, uri: &str, text: &str) {
    let document = json!({ "uri": uri, "languageId": "any", "version": 7, "text": text });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
}

fn close_as(editor: &mut Editor, uri: &str) {
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
}

/// Those that have any diagnostic.
fn faulty_uris(editor: &mut Editor) -> Vec<String> {
    editor.diagnostics();
    let faulty = editor.published.iter().filter(|(_, params)| params["diagnostics"] != json!([]));
    faulty.map(|(uri, _)| uri.clone()).collect()
}

#[test]
fn a_file_that_is_opened_alone_is_judged_as_a_part_of_its_main_file() {
    for (keys, main, include, use_of_main) in [
        ("", "main.tal", "~", "main"),
        ("", "main.dasm", ".include ", "jsr main"),
        ("", "main.z80", "include ", "jp main"),
        ("target = 'dcpu16'\ndialect = 'community'", "main.s", "#include ", "jsr main"),
        ("target = 'nova'", "main.asm", ".include ", "JMP main"),
        ("target = 'audr32'", "main.asm", "#include ", "jmp main"),
        ("target = 'z80'\ndialect = 'classic'", "main.asm", " include ", " jp main"),
    ] {
        let sandbox = Sandbox::new();
        let (label, quote) = if include == "~" { ("@main", "") } else { ("main:", "\"") };
        let including = |name| format!("{include}{quote}{name}{quote}\n");
        sandbox.write(main, format!("{label}\n{}", including("lib/middle.inc")));
        sandbox.write("lib/middle.inc", including("lib/deep/part.inc")).write("lib/deep/part.inc", use_of_main);
        sandbox.write("lib/decoy.z80", "nop ; see part.inc\njp gone");
        if !keys.is_empty() {
            sandbox.write("polyasm.toml", keys);
        }
        let mut editor = Editor::start(&sandbox);
        editor.open("lib/deep/part.inc");
        assert_eq!(editor.diagnostics(), [""; 0], "{main}");
        assert_eq!(editor.places("definition", ("lib/deep/part.inc", "main")), [format!("{main}:1")]);
    }
}

#[test]
fn an_includer_may_come_and_go() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("part.tal", "main");
    assert_one(&mut editor, "part.tal:1:1: ");
    editor.set("whole.tal", "@main ~part.tal");
    assert_eq!(editor.diagnostics(), [""; 0]);
    sandbox.write("whole.tal", editor.text("whole.tal"));
    editor.close("whole.tal");
    assert_eq!(editor.places("definition", ("part.tal", "main")), ["whole.tal:1"]);
    sandbox.write("whole.tal", "@main");
    assert_one(&mut editor, "part.tal:1:1: ");
    sandbox.write("other.tal", "@main ~part.tal");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.diagnostics(), [""; 0]);
}

#[test]
fn a_shared_file_is_judged_by_the_project_of_its_includer() {
    let sandbox = Sandbox::new();
    sandbox.write("game/polyasm.toml", "target = 'z80'\ncpu = 'z180'\nsources = ['a.asm', 'b.asm']");
    sandbox.write("game/a.asm", "extern far\ninclude \"../lib/part.inc\"").write("game/b.asm", "public far\nfar:");
    let mut editor = Editor::start(&sandbox);
    editor.set("lib/part.inc", "mlt bc\njp far");
    assert_eq!(editor.diagnostics(), [""; 0]);
    assert_eq!(editor.places("definition", ("lib/part.inc", "far")), ["game/b.asm:2"]);
}

#[test]
fn every_workspace_folder_is_known() {
    let sandbox = Sandbox::new();
    for name in ["one", "two", "three"] {
        sandbox.write(format!("{name}/polyasm.toml"), "sources = ['a.tal']").write(format!("{name}/a.tal"), ";gone");
    }
    let uri = |name| format!("{}/{name}", crate::support::file_uri(&sandbox.path("").canonicalize().unwrap()));
    let folder = |name| json!({ "uri": uri(name), "name": name });
    let params = json!({ "rootUri": uri("one"), "workspaceFolders": [folder("one"), folder("two")] });
    let mut editor = Editor::start_with(&sandbox, params);
    assert_eq!(faulty_uris(&mut editor), [uri("one/a.tal"), uri("two/a.tal")]);
    let event = json!({ "added": [folder("three")], "removed": [folder("one")] });
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    assert_eq!(faulty_uris(&mut editor), [uri("three/a.tal"), uri("two/a.tal")]);
}

#[test]
fn diagnostics_come_and_go_under_the_uri_that_the_editor_gave() {
    let sandbox = Sandbox::new();
    sandbox.write("game [old]/a:b.inc", "");
    let mut editor = Editor::start_with(&sandbox, json!({ "initializationOptions": { "target": "uxn" } }));
    let root = editor.uri("");
    for uri in [
        format!("{root}game%20[old]/a%3Ab.inc"),
        format!("{root}game%20%5bold%5d/a:b.inc"),
        "untitled:Untitled-1".into(),
    ] {
        open_as(&mut editor, &uri, ";gone");
        assert_eq!(faulty_uris(&mut editor), [&*uri]);
        close_as(&mut editor, &uri);
        assert_eq!(faulty_uris(&mut editor), [""; 0]);
    }
}

#[cfg(unix)]
#[test]
fn nothing_stays_behind_a_symbolic_link() {
    let sandbox = Sandbox::new();
    sandbox
        .write("real/polyasm.toml", "sources = ['a.tal']")
        .write("real/a.tal", ";gone ~b.tal")
        .write("real/b.tal", "@b ;lost");
    std::os::unix::fs::symlink("real", sandbox.path("link")).unwrap();
    let uri = |name| format!("{}/{name}", crate::support::file_uri(&sandbox.path("").canonicalize().unwrap()));

    let mut editor = Editor::start_with(&sandbox, json!({ "rootUri": uri("link") }));
    assert_eq!(faulty_uris(&mut editor), [uri("link/a.tal"), uri("link/b.tal")]);
    editor.set("link/a.tal", ";b ~b.tal");
    assert_eq!(faulty_uris(&mut editor), [uri("link/b.tal")]);
    assert_eq!(editor.places("definition", ("link/a.tal", "b")), ["link/b.tal:1"]);

    let mut editor = Editor::start_with(&sandbox, json!({ "rootUri": uri("real") }));
    editor.set("link/b.tal", ";lost");
    assert_eq!(faulty_uris(&mut editor), [uri("link/b.tal"), uri("real/a.tal")]);
    editor.set("real/b.tal", ";lost");
    assert_eq!(faulty_uris(&mut editor), [uri("link/b.tal"), uri("real/a.tal"), uri("real/b.tal")]);
    editor.close("link/b.tal");
    assert_eq!(faulty_uris(&mut editor), [uri("real/a.tal"), uri("real/b.tal")]);

    let mut editor = Editor::start_with(&sandbox, json!({ "rootUri": null }));
    editor.open("link/a.tal");
    assert_eq!(faulty_uris(&mut editor), [uri("link/a.tal"), uri("real/b.tal")]);
    editor.close("link/a.tal");
    assert_eq!(faulty_uris(&mut editor), [""; 0]);
}
