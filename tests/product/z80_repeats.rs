//! The assembler remembers lines and included files that it has seen. What has changed since must still count.

use polyasm::{Build, Outcome, Target};

/// Only a long file's lines are remembered.
fn build_long(cpu: &str, source: &str) -> Outcome {
    let padding = "; nothing\n".repeat(1000);
    Build::new(Target::Z80).flags(["--cpu", cpu]).input("a.asm", format!("{source}\n{padding}")).run()
}

#[track_caller]
fn assert_bytes(cpu: &str, source: &str, bytes: &[u8]) {
    let outcome = build_long(cpu, source);
    assert_eq!(outcome.program(), Some(bytes), "{:?}", outcome.diagnostics);
}

fn lines_of_messages(outcome: &Outcome) -> Vec<u64> {
    outcome.diagnostics.iter().filter_map(|message| message.line).collect()
}

#[test]
fn a_repeated_line_follows_new_macros_and_modes() {
    assert_bytes("z80", "inc b\ninc b\n#define b c\ninc b\n#undef b\ninc b", &[0x04, 0x04, 0x0c, 0x04]);
    assert_bytes("z80", "nop\nnop\nnop macro\nret\nendm\nnop", &[0x00, 0x00, 0xc9]);
    assert_bytes("z80", "n defl 1\nld a,n+0\nn defl 2\nld a,n+0", &[0x3e, 1, 0x3e, 2]);
    assert_bytes("ez80_z80", "ld hl,1\nld hl,1\n.assume adl=1\nld hl,1", &[0x21, 1, 0, 0x21, 1, 0, 0x21, 1, 0, 0]);
}

#[test]
fn a_repeated_line_follows_its_place() {
    assert_bytes("z80", "jr 0\njr 0\nld a,$\nld a,$", &[0x18, 0xfe, 0x18, 0xfc, 0x3e, 4, 0x3e, 6]);
    assert_bytes("z80", "nop\nif 0\nnop\nendif\nnop", &[0, 0]);
    assert_bytes("z80", "nop\ndefgroup {\nfirst\nnop\n}\ndb nop", &[0, 1]);
    assert_bytes("z80", "ret\nsection b\nret\nsection a\nnop\nsection b\nret", &[0xc9, 0xc9, 0xc9, 0]);
}

#[test]
fn lines_that_only_start_alike_are_told_apart() {
    assert_bytes("z80", "cp ';'\ncp ';'+1\nnop \\ ret\nnop \\ ret", &[0xfe, 0x3b, 0xfe, 0x3c, 0, 0xc9, 0, 0xc9]);
    assert_bytes("z80", "ret\r\nret ; z\rret \\\n z\nret \\\n c", &[0xc9, 0xc9, 0xc8, 0xd8]);
    assert_eq!(lines_of_messages(&build_long("z80", "nop\nnop\n\nnop\0")), [4]);
}

#[test]
fn a_repeated_line_repeats_its_message_and_meets_the_end_of_memory() {
    assert_eq!(lines_of_messages(&build_long("z80", "cp (5)\ncp (5)\nld a,256\nld a,256")), [1, 2, 3, 4]);
    assert_eq!(lines_of_messages(&build_long("z80", "nop\nds 65534\nnop\nnop\nnop")), [4]);
}

#[test]
fn a_shared_header_is_read_anew_by_each_source() {
    let header = "ifdef ODD\ndb 1\nelse\nc_line 40,\"h.c\"\ndb VALUE\nendif\n";
    let build = |last: &str| {
        let sources = ["define ODD", "defc VALUE=2", "#define VALUE 3", "define ODD", last];
        let add =
            |build: Build, (first, name)| build.input(format!("{name}.asm"), format!("{first}\ninclude \"h.inc\""));
        sources.into_iter().zip('a'..).fold(Build::new(Target::Z80).file("h.inc", header), add).run()
    };
    assert_eq!(build("defc VALUE=4").program(), Some(&[1, 2, 3, 1, 4][..]));
    let error = build("").diagnostics[0].to_string();
    assert!(error.contains("h.c:40") && error.contains("included from e.asm:2"), "{error}");
}
