//! Writing that goes wrong must damage no file.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Output, Stdio};

use crate::support::{POLYASM, Sandbox};

/// Each writes more than 8 KiB to `out`.
const LARGE_BUILDS: [(&str, &str); 6] = [
    ("build -t z80 a.s -o out", "defs 9000,1"),
    ("uxnasm a.s out", "|3000 01"),
    ("nos_link -l none a.s -o out", ".fill 9000, 1"),
    ("dgnasm a.s -o out", ".fill 9000, 1"),
    ("a32asm a.s -o out", ".space 9000, 1"),
    ("z80asm a.s -oout", "defs 9000,1"),
];

/// Runs polyasm from a shell, after `setup`.
fn after(sandbox: &Sandbox, setup: &str, command: &str) -> Output {
    sandbox.command("sh").args(["-c", &format!("{setup}; exec \"$0\" {command}"), POLYASM]).output().unwrap()
}

fn names(sandbox: &Sandbox) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path("")).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_write_that_fails_or_is_killed_half_way_leaves_the_old_file() {
    for (command, source) in LARGE_BUILDS {
        let sandbox = Sandbox::new();
        sandbox.write("a.s", source).write("out", "old");
        // With its signal ignored, the limit acts as a full disk.
        let refused = after(&sandbox, "trap '' XFSZ; ulimit -f 4", command);
        assert_eq!(refused.status.code(), Some(1), "{command}");
        assert!(String::from_utf8_lossy(&refused.stderr).contains("cannot write"), "{refused:?}");
        assert_eq!(names(&sandbox), ["a.s", "out"]);
        assert!(!after(&sandbox, "ulimit -c 0; ulimit -f 4", command).status.success());
        assert_eq!(sandbox.read("out"), b"old", "{command}");
    }
}

#[test]
fn a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode() {
    for (command, source) in LARGE_BUILDS {
        let sandbox = Sandbox::new();
        assert!(after(sandbox.write("a.s", source), "umask 027", command).status.success());
        assert_eq!(mode(&sandbox, "out"), 0o640, "{command}");
        fs::set_permissions(sandbox.path("out"), Permissions::from_mode(0o755)).unwrap();
        assert!(after(&sandbox, "umask 027", command).status.success());
        assert_eq!(mode(&sandbox, "out"), 0o755, "{command}");
    }
}

#[test]
fn one_output_that_cannot_be_written_holds_back_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "ret").write("out", "old").write("folder/file", "");
    symlink("circle", sandbox.path("circle")).unwrap();
    let too_long = "n".repeat(300);
    let full = cfg!(target_os = "linux").then_some("/dev/full");
    for map in ["missing/", "folder", "a.z80/map", "circle", &too_long].into_iter().chain(full) {
        assert!(sandbox.fail(&format!("polyasm build a.z80 -o out --map {map}"), 1).contains(map));
        assert_eq!(sandbox.read("out"), b"old", "{map}");
        assert_eq!(names(&sandbox), ["a.z80", "circle", "folder", "out"]);
    }
}

#[test]
fn a_chain_of_links_stays_and_its_end_is_made_or_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "ret").write("folder/file", "");
    symlink("folder/link", sandbox.path("out")).unwrap();
    symlink("end", sandbox.path("folder/link")).unwrap();
    for (source, byte) in [("ret", 0xc9), ("nop", 0)] {
        sandbox.write("a.z80", source).succeed("polyasm build a.z80 -o out");
        assert_eq!(sandbox.read("folder/end"), [byte]);
        assert!(sandbox.path("out").is_symlink() && sandbox.path("folder/link").is_symlink());
    }
}

const PRINTING: [&str; 11] = [
    "targets",
    "man",
    "completions bash",
    "build a.z80 -o -",
    "build a.z80 --listing -",
    "dis -t z80 a.z80",
    "inspect a.o",
    "nos_link -l none -y a.dasm",
    "dgnasm -h",
    "z80asm -h",
    "z80asm -v a.z80",
];

fn ready_to_print() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "cp (5)").write("a.dasm", "dat 1").succeed("polyasm z80asm a.z80");
    sandbox
}

fn closed_pipe() -> Stdio {
    io::pipe().unwrap().1.into()
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let sandbox = ready_to_print();
    let others = [
        ("--help", 0),
        ("build --timings a.z80", 0),
        ("build none.z80", 1),
        ("z80asm none", 1),
        ("build --bad", 2),
        ("uxnasm", 2),
    ];
    for (command, status) in PRINTING.map(|command| (command, 0)).into_iter().chain(others) {
        let ended =
            sandbox.command(POLYASM).args(command.split(' ')).stdout(closed_pipe()).stderr(closed_pipe()).status();
        assert_eq!(ended.unwrap().code(), Some(status), "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_output_is_an_error() {
    let sandbox = ready_to_print();
    for command in PRINTING {
        let output = after(&sandbox, "exec >/dev/full", command);
        assert_eq!(output.status.code(), Some(1), "{command}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"), "{output:?}");
    }
}

#[test]
fn a_failed_z80asm_does_not_remove_the_file_behind_a_descriptor() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asm", "jp nowhere").write("log", "kept");
    assert_eq!(after(&sandbox, "exec >>log", "z80asm -b -o/dev/stdout a.asm").status.code(), Some(1));
    assert_eq!(sandbox.read_text("log"), "kept");
}
