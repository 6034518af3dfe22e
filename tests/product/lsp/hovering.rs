//! What a hover says of instructions and of comments.

use super::editor::Editor;
use crate::support::Sandbox;

/// At the `¦` in `text`.
fn hover(keys: &str, text: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("polyasm.toml", format!("sources = ['a.s']\n{}", keys.replace(", ", "\n")));
    let mut editor = Editor::start(&sandbox);
    editor.set("a.s", &text.replace('¦', ""));
    editor.hover(("a.s", text))
}

#[test]
fn a_mnemonic_has_its_effect_and_the_flags_of_its_cpu() {
    for (keys, text, ending) in [
        (
            "target = 'uxn'",
            "¦INC2k",
            "With `2` the values are shorts. With `k` the operands stay on the stack. Flags: none.",
        ),
        ("target = 'dcpu16'", ":main ¦MUL a, b", "without sign. Flags: EX takes the high word."),
        ("target = 'dcpu16', dialect = 'community'", "¦hcf", "before version 1.7. Flags: none."),
        ("target = 'nova'", "¦MOVZL 0, 1", "`L` rotates the result left through the carry. Flags: the carry."),
        ("target = 'nova', dialect = 'dg'", "¦MOVZL# 0,1", "so that only the skip counts. Flags: none."),
        ("target = 'audr32'", "¦add ax, 1", "to the first. Flags: none."),
        ("target = 'z80'", "¦inc a", "Flags: S Z H P/V N; on a pair, none."),
        ("target = 'z80', cpu = 'gbz80'", "¦inc a", "Flags: Z H N; on a pair, none."),
        ("target = 'z80', cpu = '8080'", "¦inr a", "Flags: S Z AC P."),
        ("target = 'z80', cpu = 'r2ka'", "altd ¦inc a", "Flags: S Z L/V; on a pair, none."),
        ("target = 'z80', cpu = '8080_strict'", "¦jp 0", "if the sign flag is clear. Flags: none."),
        ("target = 'z80'", "if 0\n¦c_nz 0\nendif", "Calls the address if the zero flag is clear. Flags: none."),
        ("target = 'z80', dialect = 'classic'", " device zxspectrumnext\n ¦mul", "without sign. Flags: none."),
    ] {
        let said = hover(keys, text);
        assert!(said.lines().next().is_some_and(|line| line.ends_with(ending)), "{text}: {said}");
    }
    assert!(hover("target = 'nova'", "mul: HALT\n¦mul").starts_with("label mul"));
}

#[test]
fn a_synthetic_has_its_steps() {
    for (keys, text, steps) in [
        ("target = 'z80'", "¦ld de,hl", Some("ld d,h; ld e,l")),
        ("target = 'z80'", "¦clr b", Some("ld b,$00")),
        ("target = 'z80', cpu = 'gbz80'", "again: ¦djnz again", Some("dec b; jr nz,again")),
        ("target = 'z80', dialect = 'classic'", " ¦ldi a,(hl)", Some("ld a,(hl); inc hl")),
        ("target = 'dcpu16'", ":main ¦jmp main", Some("set pc, main")),
        ("target = 'z80'", "¦LD A,(HL)", None),
        ("target = 'z80', cpu = '8080'", "¦ret", None),
        ("target = 'uxn'", "¦ADD2k", None),
        ("target = 'nova'", "¦movzl 0, 1", None),
    ] {
        let said = hover(keys, text);
        assert_eq!(said.lines().find_map(|line| line.strip_prefix("assembled as: ")), steps, "{text}: {said}");
    }
}

#[test]
fn a_comment_belongs_to_the_definition_that_it_touches() {
    for (target, text, comment) in [
        ("uxn", "¦up @up ( a -- a+1 ) INC JMP2r", "( a -- a+1 )"),
        ("uxn", "¦up\n( Counts. )\n@up\n  ( a -- b ) INC JMP2r", "( a -- b )\nCounts."),
        ("uxn", "01 ¦twice %twice ( a -- a a ) { DUP }", "( a -- a a )"),
        ("uxn", "01 ;¦one @one $1 @two $1 ( the second )", ""),
        ("z80", "dw ¦it\n;------\n;; Does it.\n;------\nit:", "Does it."),
        ("z80", "dw ¦it\n; A heading\n\nit:", ""),
        ("z80", "dw ¦it ; its address\nit:", ""),
    ] {
        let said = hover(&format!("target = '{target}'"), text);
        let lines = said.lines().skip(1).filter(|line| !line.starts_with("0x"));
        assert!(!said.is_empty());
        assert_eq!(Vec::from_iter(lines).join("\n"), comment, "{text}");
    }
}
