//! Scoped names, and the renames that are refused.

use super::editor::Editor;
use crate::support::Sandbox;

/// The text after renaming the name at `needle`.
fn renamed(name: &str, text: &str, needle: &str, new_name: &str) -> Result<String, String> {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set(name, text);
    editor.rename((name, needle), new_name).map(|()| editor.text(name))
}

fn renamed_in_classic(text: &str, needle: &str, new_name: &str) -> Result<String, String> {
    let sandbox = Sandbox::new();
    sandbox.write("polyasm.toml", "dialect = 'classic'\nsources = ['a.z80']").write("a.z80", text);
    let mut editor = Editor::start(&sandbox);
    editor.set("a.z80", text);
    editor.rename(("a.z80", needle), new_name).map(|()| editor.text("a.z80"))
}

#[test]
fn each_part_of_a_uxn_name_is_renamed_alone() {
    let text = "@one &x !&x /x \"one @two &x !&x ;one/x @one/y .one";
    let rename = |needle, new_name| renamed("a.tal", text, needle, new_name).unwrap();
    assert_eq!(rename("one/¦x", "z"), "@one &z !&z /z \"one @two &x !&x ;one/z @one/y .one");
    assert_eq!(rename("&x", "one/z"), rename("one/¦x", "z"));
    assert_eq!(rename(";one", "uno"), "@uno &x !&x /x \"one @two &x !&x ;uno/x @uno/y .uno");
}

#[test]
fn a_local_name_is_renamed_in_its_scope() {
    let text = ":main\n:.x set x, .x\n:other\n:.x set x, .x";
    for new_name in ["y", ".y"] {
        assert_eq!(renamed("a.dasm", text, ".x", new_name).unwrap(), ":main\n:.y set x, .y\n:other\n:.x set x, .x");
    }
    let text = "one:\n@x: jr @x\ntwo:\n@x: jr @x\njr one@x";
    assert_eq!(renamed("a.z80", text, "@x", "y").unwrap(), "one:\n@y: jr @y\ntwo:\n@x: jr @x\njr one@y");
    assert_eq!(renamed("a.z80", text, "one", "uno").unwrap(), text.replace("one", "uno"));
}

#[test]
fn text_that_is_not_assembled_is_renamed_too() {
    let text = "public it\nit: nop\nif 0\njp it\nendif\nm macro\njp it\nendm\n#define alias it\njp alias\nld a,(it";
    assert_eq!(renamed("a.z80", text, "it:", "that").unwrap(), text.replace("it", "that"));
}

#[test]
fn a_name_that_a_macro_defines_is_renamed_in_the_call() {
    let text = "make macro name\nname: nop\nendm\nmake first\nmake second\njp first";
    assert_eq!(renamed("a.z80", text, "jp ¦first", "head").unwrap(), text.replace("first", "head"));
}

#[test]
fn what_could_do_damage_is_refused() {
    for (name, text, needle, new_name, reason) in [
        ("a.z80", "one:\n@x: nop\ntwo:\n@x: nop\nif 0\njr @x\nendif", "@x", "y", "`@x` is also at"),
        ("a.z80", "ab: nop\njp a ## b", "ab", "cd", "after this rename"),
        ("a.z80", "it: jp it", "it", "hl", "rename"),
        ("a.z80", "it: nop\nifdef FLAG\nnop\nendif", "it", "FLAG", "`FLAG` is also at"),
        ("a.z80", "nop", "nop", "it", "there is no name here"),
        ("a.dasm", ":main set pc, main", "main", "start", "after this rename"),
        ("a.dasm", ":main jsr __halt", "__halt", "stop", "not defined by that name in any source"),
        ("a.tal", "@it it ( never closed", "it", "that", "an error stops the build"),
    ] {
        let refusal = renamed(name, text, needle, new_name).unwrap_err();
        assert!(refusal.contains(reason), "{text}: {refusal}");
    }
}

#[test]
fn a_rename_reaches_other_modules_and_other_programs() {
    let sandbox = Sandbox::new();
    sandbox.write("polyasm.toml", "sources = ['a.z80', 'b.z80']").write("h.inc", "SIZE equ 2");
    sandbox.write("a.z80", "include \"h.inc\"\nextern far\nnear: dw far, near, SIZE");
    sandbox.write("b.z80", "include \"h.inc\"\npublic far\nfar:\nnear: dw near, SIZE");
    let mut editor = Editor::start(&sandbox);
    editor.set("c.z80", "include \"h.inc\"\ndb SIZE");
    for (old, new) in [("far", "remote"), ("near", "own"), ("SIZE", "N")] {
        editor.rename(("a.z80", old), new).unwrap();
    }
    assert_eq!(editor.text("a.z80"), "include \"h.inc\"\nextern remote\nown: dw remote, own, N");
    assert_eq!(editor.text("b.z80"), "include \"h.inc\"\npublic remote\nremote:\nnear: dw near, N");
    assert_eq!([editor.text("c.z80"), editor.text("h.inc")], ["include \"h.inc\"\ndb N", "N equ 2"]);
}

#[test]
fn a_name_of_dg_is_renamed_in_any_case_and_inside_a_text() {
    let text = ".ENT Cr\ncr= 14\nCR= CR+1\n.TXT /cr<cr>/ ; cr\n\"c\n";
    let expected = ".ENT EOL\nEOL= 14\nEOL= EOL+1\n.TXT /cr<EOL>/ ; cr\n\"c\n";
    assert_eq!(renamed("a.sr", text, "<¦cr", "EOL").unwrap(), expected);
}

#[test]
fn a_classic_label_is_renamed_in_its_full_names_and_its_macro_calls() {
    let text = " macro go to\n jp to\n endm\n module m\nmain nop\n.loop go main.loop\n endmodule\n dw m.main ; main\n";
    let expected =
        " macro go to\n jp to\n endm\n module m\nmain nop\n.again go main.again\n endmodule\n dw m.main ; main\n";
    assert_eq!(renamed_in_classic(text, ".lo¦op go", "again").unwrap(), expected);
    let expected =
        " macro go to\n jp to\n endm\n module m\nstart nop\n.loop go start.loop\n endmodule\n dw m.start ; main\n";
    assert_eq!(renamed_in_classic(text, "ma¦in nop", "start").unwrap(), expected);
}
