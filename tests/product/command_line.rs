//! Our own commands.

use std::fs;

use crate::support::Sandbox;

#[test]
fn an_unknown_ending_asks_for_the_target() {
    assert!(Sandbox::new().fail("polyasm build a.s", 2).contains("--target"));
}

#[test]
fn a_link_opens_the_door_of_its_name() {
    let sandbox = Sandbox::new();
    let taken = format!("bin/uxnasm{}", std::env::consts::EXE_SUFFIX);
    sandbox.write("a.asm", "ld a,1").write(&taken, "someone's own");
    assert!(sandbox.fail("polyasm install-links bin", 1).contains("--force"));
    assert_eq!(sandbox.read(&taken), b"someone's own");
    assert!(!sandbox.path("bin/z80asm").exists());

    sandbox.succeed("polyasm install-links --force bin");
    sandbox.succeed("polyasm install-links bin");
    let mut names: Vec<_> = fs::read_dir(sandbox.path("bin"))
        .unwrap()
        .map(|entry| entry.unwrap().path().file_stem().unwrap().to_owned())
        .collect();
    names.sort();
    assert_eq!(names, ["a32asm", "dgnasm", "nos_link", "uxnasm", "z80asm", "z88dk-z80asm"]);
    assert!(sandbox.command(sandbox.path("bin/z88dk-z80asm")).args(["-b", "a.asm"]).status().unwrap().success());
    assert_eq!(sandbox.read("a.bin"), [0x3e, 1]);
}

#[test]
fn timings_name_each_step_on_every_machine() {
    for (target, source) in [("uxn", "01"), ("dcpu16", ":main dat 1"), ("nova", "1"), ("audr32", "nop"), ("z80", "nop")]
    {
        let sandbox = Sandbox::new();
        let output = sandbox.write("a.s", source).run(&format!("polyasm build -t {target} --timings --jobs 1 a.s"));
        let report = String::from_utf8(output.stderr).unwrap();
        let steps: Vec<_> = report.lines().filter_map(|line| line.strip_suffix(" ms")?.split(' ').next()).collect();
        assert_eq!(steps, ["assemble", "link", "format", "write", "total"], "{target}");
    }
}

#[test]
fn completions_and_the_manual_know_the_flags() {
    let sandbox = Sandbox::new();
    assert!(sandbox.succeed("polyasm completions bash").contains("--short-literals"));
    assert!(sandbox.succeed("polyasm man").contains(r"\-\-short\-literals"));
}

#[test]
fn the_library_reads_no_real_file_and_finds_a_cycle() {
    let include =
        |path: &str| polyasm::Build::new(polyasm::Target::Z80).input("a.asm", format!("include \"{path}\"")).run();
    assert!(include(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).diagnostics[0].message.contains("cannot find"));
    assert!(include("x/../a.asm").diagnostics[0].message.contains("includes itself"));
}
