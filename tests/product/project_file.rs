//! `polyasm.toml`.

use std::fs;

use crate::support::{POLYASM, Sandbox, in_checkout};

const SAMPLE_PROGRAM: [u8; 6] = [0x01, 0x90, 0x01, 0x00, 0x07, 0x00];

fn sample() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("polyasm.toml", fs::read(in_checkout("tests/samples/polyasm.toml")).unwrap());
    sandbox.write("src/main.s", "set a, SPEED\n.word DEBUG\n").write("src/table.s", ".include \"seven.inc\"\n");
    sandbox.write("include/seven.inc", ".word 7\n");
    sandbox
}

#[test]
fn the_sample_builds_with_no_flags() {
    let sandbox = sample();
    sandbox.succeed("polyasm build");
    assert_eq!(sandbox.read("game.bin"), SAMPLE_PROGRAM);
    assert!(sandbox.read_text("game.lst").contains("0100  9001"));
    assert_eq!(sandbox.read_text("game.d"), "game.bin: include/seven.inc polyasm.toml src/main.s src/table.s\n");
    assert!(["game.map", "game.lines.json", "game.sym"].iter().all(|name| sandbox.path(name).exists()));
}

#[test]
fn it_is_found_from_below_and_its_paths_start_at_its_folder() {
    let sandbox = sample();
    sandbox.write("src/deep/empty", "").write("src/table.s", ".include \"include/seven.inc\"\n");
    let built =
        sandbox.command(POLYASM).current_dir(sandbox.path("src/deep")).args(["build", "--map", "here"]).output();
    assert!(built.as_ref().unwrap().status.success(), "{built:?}");
    assert_eq!(sandbox.read("game.bin"), SAMPLE_PROGRAM);
    assert!(sandbox.path("src/deep/here").exists() && !sandbox.path("game.map").exists());
}

#[test]
fn flags_replace_keys_but_folders_and_constants_add() {
    let sandbox = sample();
    sandbox.write("src/table.s", ".include \"seven.inc\"\n.include \"more.inc\"\n").write("more/more.inc", ".word NEW");
    sandbox.succeed("polyasm build -f raw -I more -D NEW=9 -D SPEED=4");
    assert_eq!(sandbox.read("game.bin"), [0x94, 0x01, 0, 1, 0, 7, 0, 9]);
}

#[test]
fn files_replace_the_sources_and_the_output_names() {
    let sandbox = sample();
    sandbox.write("other.s", ".word SPEED").succeed("polyasm build other.s");
    assert_eq!(sandbox.read("other.bin"), [3, 0]);
    assert!(["game.bin", "game.lst", "game.sym", "game.d"].iter().all(|name| !sandbox.path(name).exists()));
}

#[test]
fn another_file_or_none_can_be_chosen() {
    let sandbox = Sandbox::new();
    sandbox.write("polyasm.toml", "broken").write("a.tal", "|0100 01").write("sub/b.tal", "02");
    sandbox.write("sub/b.toml", "sources = ['b.tal']").succeed("polyasm build --config sub/b.toml");
    sandbox.succeed("polyasm build --no-config a.tal");
    sandbox.succeed("uxnasm a.tal door.rom");
    assert_eq!([sandbox.read("sub/b.rom"), sandbox.read("a.rom"), sandbox.read("door.rom")], [[2], [1], [1]]);
    assert!(sandbox.fail("polyasm build --config gone.toml", 1).contains("gone.toml"));
    sandbox.fail("polyasm build --config sub/b.toml --no-config", 2);
}

#[test]
fn a_fault_has_its_line() {
    for (text, message) in [
        ("ouput = 'a'", "2:1: error: unknown key `ouput`; did you mean `output`?"),
        ("[uxn]", "2:2: error: unknown key `uxn`"),
        ("config = 'a'", "2:1: error: unknown key `config`"),
        ("output = ", "2:10: error: "),
        ("output = ['a']", "2:10: error: `output` takes a string or a number, not this array"),
        ("output = ''", "2:10: error: `` is no value for `output`"),
        ("output = 'polyasm.toml'", " error: the output would replace an input"),
        ("gc = 1", "2:6: error: `gc` takes `true` or `false`, not this integer"),
        ("origin = -1", "2:10: error: `-1` is no value for `origin`; -1 is out of range"),
        ("dialect = 'old'", "2:1: error: unknown dialect `old`; choose from: "),
        ("target = 'uxm'", "2:1: error: unknown target `uxm`"),
        ("gc = true", "2:1: error: --gc is a flag of the target `dcpu16`"),
        ("origin = 5", "2:1: error: the target `uxn` takes no --origin"),
        ("origin = 5\ntarget = 'nova'", "2:1: error: --origin must be above page zero"),
        ("target = 'nova'\ndialect = 'dg'\nall-global = true", "4:1: error: --all-global cannot go with"),
        ("loader = 'none-such'\ntarget = 'dcpu16'", "2:1: error: unknown loader `none-such`"),
        ("format = 'stream'\ntarget = 'z80'", "2:1: error: the format `stream` needs"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.tal", "01").write("polyasm.toml", format!("sources = ['a.tal']\n{text}\n"));
        let said = sandbox.fail("polyasm build --message-format short", 1);
        assert!(said.starts_with(&format!("polyasm.toml:{message}")) && said.lines().count() == 1, "{text}: {said}");
    }
}

/// Builds the project in its own folder and then two folders below it, and compares the outputs.
#[track_caller]
fn gives_the_same_files_from_below(sandbox: &Sandbox, outputs: &[&str]) {
    sandbox.write("far/below/empty", "").succeed("polyasm build");
    let from_the_top = Vec::from_iter(outputs.iter().map(|name| sandbox.read(name)));
    for name in outputs {
        fs::remove_file(sandbox.path(name)).unwrap();
    }
    let built = sandbox.command(POLYASM).current_dir(sandbox.path("far/below")).arg("build").output().unwrap();
    assert!(built.status.success(), "{built:?}");
    for (name, expected) in outputs.iter().zip(from_the_top) {
        assert_eq!(sandbox.read(name), expected, "{name}");
    }
}

#[test]
fn file_names_in_objects_and_reports_count_from_the_project() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.asm", "public start\nstart: include \"inc/b.inc\"\n").write("inc/b.inc", "jp start\n");
    let project = "target = 'z80'\nsources = ['src/a.asm']\nlisting = 'a.lst'\n";
    sandbox.write("polyasm.toml", format!("{project}format = 'obj'\noutput = 'a.o'"));
    gives_the_same_files_from_below(&sandbox, &["a.o", "a.lst"]);
    sandbox
        .write("polyasm.toml", format!("{project}map = 'a.map'\nline-map = 'a.json'\ndepfile = 'a.d'\noutput = 'a'"));
    gives_the_same_files_from_below(&sandbox, &["a", "a.lst", "a.map", "a.json", "a.d"]);
}

#[test]
fn the_loader_and_the_default_disk_are_the_projects() {
    let sandbox = Sandbox::new();
    sandbox.write("boot.s", "jsr main\nsub pc, 1\n").write("far/below/boot.s", "dat 0\n");
    sandbox.write("a.dasm", ":main jsr paged\nset pc, pop\n").write("b.dasm", ":paged set pc, pop\n");
    sandbox.write("polyasm.toml", "sources = ['a.dasm']\nloader = 'boot.s'\noverlay = ['b.dasm']\noutput = 'a.bin'");
    gives_the_same_files_from_below(&sandbox, &["a.bin", "out.disk"]);
}
