//! `polyasm inspect`, on each kind of file, whole and damaged.

use serde_json::{Value, json};

use crate::support::Sandbox;

/// With one file of each kind.
fn samples() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.z80", "extern far\npublic main\nsection code\norg $8000\nnop\nmain: call far+1\ndefc next = far+2\n");
    sandbox.write("b.z80", "public far\nfar: ret\n");
    sandbox.write("n.s", ".glob main, far\n.ent main\nHALT\nmain: JMP main\n.data\n>main\nfar\n.bss\n3\n");
    sandbox.write("t.s", ".zero\n1\n.text\n.fill 20, 5\n").write("m.s", "nop\nmain: ret\n");
    sandbox.write("r.dasm", "main: jsr paged\n").write("o.dasm", "paged: set pc, pop\n");
    for flags in [
        "a.z80 --cpu z180 -f obj",
        "a.z80 b.z80 -f lib",
        "n.s -t nova -f aout --stack-pages 1",
        "t.s -t nova",
        "m.s -t audr32 -f mf --origin 0x330000",
        "r.dasm --overlay o.dasm --overlay-window 0x4000 --disk o.disk",
    ] {
        sandbox.succeed(&format!("polyasm build {flags}"));
    }
    sandbox
}

fn data(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_slice(&sandbox.run(&format!("polyasm inspect --json {file}")).stdout).unwrap()
}

#[test]
fn a_z88dk_object_is_shown_as_text() {
    let wanted = r#"z88dk object
  version    18
  module     a
  cpu        z180
  swap ixiy  no

sections
  NAME  ADDRESS  SIZE  ALIGNMENT  OWN FILE
  ""    -        0     1          no
  code  0x8000   4     1          yes

symbols
  NAME  SCOPE   KIND       SECTION  VALUE   FILE   LINE
  next  local   deferred   ""       -       a.z80  7
  main  public  address    code     0x0001  a.z80  6
  far   extern  undefined  -        -       -      -

relocations
  SECTION  OFFSET  KIND        EXPRESSION  DEFINES  FILE   LINE
  ""       0x0004  assignment  far+2       next     a.z80  7
  code     0x0002  word        far+1       -        a.z80  6
"#;
    assert_eq!(samples().succeed("polyasm inspect a.o"), wanted);
}

#[test]
fn each_kind_is_shown_as_data() {
    let sandbox = samples();
    for (file, pointer, wanted) in [
        ("a.o", "/symbols/1/value", json!(1)),
        ("a.lib", "/header/members", json!(2)),
        ("a.lib", "/members/1/symbols/0/name", json!("far")),
        ("n.out", "/header", json!({"entry": 1025, "stack_pages": 1})),
        ("n.out", "/sections/3", json!({"name": "bss", "address": 1028, "size": 3})),
        ("n.out", "/symbols/1/address", json!(1025)),
        ("n.out", "/relocations/0/kind", json!("byte-pointer")),
        ("n.out", "/relocations/1/symbol", json!("far")),
        ("t.tap", "/header", json!({"blocks": 3, "entry": 256, "halts": true})),
        ("t.tap", "/sections/1", json!({"address": 256, "size": 20, "blocks": 2})),
        ("m.mf", "/header", json!({"entry": 0x330012, "base": 0x330000, "size": 20})),
        ("o.disk", "/sections", json!([{"name": "overlay 1", "address": 0x4000, "size": 1, "sector": 1}])),
    ] {
        let data = data(&sandbox, file);
        assert_eq!((data.pointer(pointer), &data["error"]), (Some(&wanted), &Value::Null), "{file}");
    }
}

#[test]
fn a_file_that_is_cut_short_shows_its_start_and_then_the_fault() {
    let sandbox = samples();
    for (file, lost, pointer, wanted) in [
        ("a.o", 8, "/sections/1/size", json!(4)),
        ("a.lib", 60, "/members/0/header/module", json!("a")),
        ("n.out", 2, "/relocations/0/symbol", json!("main")),
        ("t.tap", 10, "/sections/1/size", json!(16)),
        ("m.mf", 6, "/header/entry", json!(0x330012)),
        ("o.disk", 1000, "/header/window", json!(0x4000)),
    ] {
        let whole = sandbox.read(file);
        let data = data(sandbox.write("cut", &whole[..whole.len() - lost]), "cut");
        assert_eq!(data.pointer(pointer), Some(&wanted), "{file}");
        let message = sandbox.fail("polyasm inspect cut", 1);
        assert!(message.contains("cut") && message.contains(data["error"].as_str().unwrap()), "{file}: {message}");
    }
}

#[test]
fn any_damage_gives_data_or_an_error() {
    let sandbox = samples();
    for file in ["a.o", "a.lib", "n.out", "t.tap", "m.mf", "o.disk"] {
        let whole = sandbox.read(file);
        let end = if file == "o.disk" { 16 } else { whole.len() };
        for at in (0..end).step_by((end / 40) | 1) {
            let mut damaged = whole.clone();
            damaged[at] ^= 0x8e;
            let output = sandbox.write("bad", damaged).run("polyasm inspect --json bad");
            let is_sound = serde_json::from_slice::<Value>(&output.stdout).is_ok_and(|data| data["error"].is_null());
            assert_eq!(output.status.code(), Some(if is_sound { 0 } else { 1 }), "{file}, byte {at}: {output:?}");
        }
    }
}

#[test]
fn a_disk_with_a_changed_overlay_is_damaged() {
    let sandbox = samples();
    let mut disk = sandbox.read("o.disk");
    disk[1024] ^= 1;
    assert!(sandbox.write("o.disk", disk).fail("polyasm inspect o.disk", 1).contains("checksum"));
}

#[test]
fn another_programs_tape_may_have_a_leader_and_repeat_blocks() {
    let words = [0, 0, (-41i16) as u16, 0x100, 41u16.wrapping_sub(0x107), 7, 1, 0x100, 0xfeff, 0];
    let sandbox = Sandbox::new();
    sandbox.write("tape", words.into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(data(&sandbox, "tape")["sections"], json!([{"address": 256, "size": 40, "blocks": 1}]));
    let source = sandbox.succeed("polyasm dis -t nova tape");
    assert!(source.contains("in other blocks") && source.contains(".fill 39, 7"), "{source}");
}

#[test]
fn a_file_of_no_known_kind_is_refused() {
    let sandbox = Sandbox::new();
    for content in ["", "nop\n"] {
        assert!(sandbox.write("file", content).fail("polyasm inspect file", 1).contains("polyasm dis"));
    }
    assert!(sandbox.write("old.o", "Z80RMF16").fail("polyasm inspect old.o", 1).contains("version `16`"));
}
