//! Quick fixes. Each must leave a source that has no fault.

use serde_json::json;

use super::editor::Editor;
use crate::support::Sandbox;

/// The keys of a project, and each source with what its first fix makes of it.
const FIXES: &[(&str, &[(&str, &str)])] = &[
    (
        "target = 'uxn'",
        &[
            ("@print &loop !&lopp", "@print &loop !&loop"),
            ("@print &loop !print/lopp", "@print &loop !print/loop"),
            ("dup2", "DUP2"),
            ("#FF", "#ff"),
            ("01 FF", "01 ff"),
            ("\\fF \\@x .x", "\\ff \\@x .x"),
            ("'a", "\"a"),
            ("?{INC }", "?{ INC }"),
            ("INC\u{a0}POP", "INC POP"),
            ("@x .x  LDZ2", "@x ;x  LDA2"),
            ("|10 @port |0100 port", "|10 @port |0100 .port"),
        ],
    ),
    (
        "target = 'dcpu16'\nloader = 'none'",
        &[
            ("sett a, 1", "set a, 1"),
            (".filll 1", ".fill 1"),
            (":it ret", ":it set pc, pop"),
            ("pop a ; back", "set a, pop ; back"),
            ("SIZE equ 4\ndat 1", ".equ SIZE, 4\ndat 1"),
            ("set a, 1 // one", "set a, 1 ; one"),
            ("set\u{a0}a, 1", "set a, 1"),
            (".macro go(to)\njsr to\n.endm\n:start go(strat)", ".macro go(to)\njsr to\n.endm\n:start go(start)"),
        ],
    ),
    (
        "target = 'dcpu16'\ndialect = 'community'",
        &[("set a, 1\n1, 2", "set a, 1\ndat 1, 2"), ("dat 1\n-2", "dat 1\ndat -2")],
    ),
    ("target = 'nova'", &[("HALTT", "HALT"), ("DOAS 0, TTOO", "DOAS 0, TTO"), (".wsrt \"a\"", ".wstr \"a\"")]),
    (
        "target = 'nova'\ndialect = 'dg'",
        &[(".NREL\nstart: JMP strat", ".NREL\nstart: JMP START"), (".NREL\n19", ".NREL\n19.")],
    ),
    ("target = 'audr32'", &[("inc [8:ax]", "add [8:ax], 1"), ("#byte 1", ".byte 1"), ("pusj 1", "push 1")]),
    (
        "target = 'z80'\nwarn = ['could-be-short', 'undefined-condition']",
        &[
            ("ldirr", "ldir"),
            ("start ld a,1", "start: ld a,1"),
            ("somewhere\nnop", "somewhere:\nnop"),
            (".org 256\nnop", "org 256\nnop"),
            ("#defb 1", "defb 1"),
            ("nop\nend 0", "nop\n"),
            ("ld a,\"x\"", "ld a,'x'"),
            ("one:\none@two: nop", "one:\n@two: nop"),
            ("one:\n@loop: jr @lopp", "one:\n@loop: jr @loop"),
            ("defc VERBOSE = 1\nif VERBOES\nendif\nnop", "defc VERBOSE = 1\nif VERBOSE\nendif\nnop"),
            ("it: JP it", "it: JR it"),
        ],
    ),
    (
        "target = 'z80'\ndialect = 'classic'",
        &[
            (" pussh bc", " push bc"),
            (" rst 2", " rst $10"),
            (" device zxspectrum49\n nop", " device ZXSPECTRUM48\n nop"),
            (" device none\n db \"a\\q\"", " device none\n db \"a\\\\q\""),
            ("main\n.loop jr .lopp", "main\n.loop jr .loop"),
        ],
    ),
];

#[test]
fn each_hint_with_one_right_edit_is_a_fix() {
    let mut failures = Vec::new();
    for (keys, sources) in FIXES {
        let sandbox = Sandbox::new();
        sandbox.write("polyasm.toml", format!("sources = ['a.s']\n{keys}"));
        let mut editor = Editor::start(&sandbox);
        for (faulty, mended) in *sources {
            editor.set("a.s", faulty);
            let shown = editor.diagnostics();
            editor.fix("a.s", 0);
            let text = editor.text("a.s");
            let left = editor.diagnostics();
            if text != *mended || !left.is_empty() {
                failures.push(format!("{faulty:?} with {shown:?} became {text:?} with {left:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_name_of_another_module_is_imported() {
    let sandbox = Sandbox::new();
    sandbox.write("polyasm.toml", "sources = ['a.z80', 'b.z80']").write("b.z80", "public far\nfar: ret");
    let mut editor = Editor::start(&sandbox);
    editor.set("a.z80", "; Licence\r\n\r\n; Starts.\r\nfat: call far");
    assert_eq!(editor.fix("a.z80", 1).unwrap(), "Add `EXTERN far`");
    assert_eq!(editor.text("a.z80"), "; Licence\r\n\r\n\tEXTERN far\r\n; Starts.\r\nfat: call far");
    assert_eq!(editor.diagnostics(), [""; 0]);
}

#[test]
fn a_fix_is_offered_only_at_its_fault_and_for_its_kind() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("a.tal", "INC\nadd");
    let mut count = |line, only| {
        let cursor = json!({ "line": line, "character": 1 });
        let params = json!({
            "textDocument": { "uri": editor.uri("a.tal") },
            "range": { "start": cursor, "end": cursor },
            "context": { "diagnostics": [], "only": [only] },
        });
        editor.request("textDocument/codeAction", params).unwrap().as_array().unwrap().len()
    };
    assert_eq!([count(1, "quickfix"), count(0, "quickfix"), count(1, "refactor")], [1, 0, 0]);
}
