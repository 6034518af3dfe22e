//! `tests/samples/0.1.0/` has the first release's examples, its commands for them, and in `made/` all that those wrote.

use std::fs;
use std::path::Path;

use crate::support::{Sandbox, in_checkout};

const RELEASE: &str = "tests/samples/0.1.0";

/// Gives the files' names in the sandbox.
fn copy(folder: &Path, to: &Path, sandbox: &Sandbox) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = to.join(entry.file_name());
        if entry.path().is_dir() {
            names.extend(copy(&entry.path(), &name, sandbox));
        } else {
            sandbox.write(&name, fs::read(entry.path()).unwrap());
            names.push(name.into_os_string().into_string().unwrap());
        }
    }
    names
}

fn made() -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::new();
    let names = copy(&in_checkout(RELEASE).join("made"), Path::new(""), &sandbox);
    (sandbox, names)
}

#[test]
fn its_commands_give_the_same_files() {
    let sandbox = Sandbox::new();
    copy(&in_checkout(RELEASE).join("examples"), Path::new("examples"), &sandbox);
    for command in fs::read_to_string(in_checkout(RELEASE).join("commands")).unwrap().lines() {
        sandbox.succeed(command);
    }
    let (old, names) = made();
    assert_eq!(names.len(), 18);
    for name in names {
        assert!(sandbox.read(&name) == old.read(&name), "{name} has changed");
    }
}

#[test]
fn its_overlay_disk_tapes_and_images_still_run() {
    let (sandbox, _) = made();
    let runs = [
        ("-t dcpu16 --image paged.bin --floppy paged.disk", "sum     b970\nsquares f7e0\nnoise   df98\n"),
        ("-t nova --image main.tap", "Hi"),
        ("-t audr32 --image audr32.mf", "Hello, Audr32!\n"),
        ("--image hello.com", "Hello, Z80!"),
    ];
    for (flags, output) in runs {
        assert!(sandbox.succeed(&format!("polyasm run {flags}")).starts_with(output), "{flags}");
    }
}

#[test]
fn its_line_map_still_tells_code_from_data() {
    let (sandbox, _) = made();
    // These bytes would pass for code, if the map did not say otherwise.
    sandbox.write("calls.bin", [&sandbox.read("send.bin")[..11], &[0x3c; 14]].concat());
    let listing = |flags| sandbox.succeed(&format!("polyasm dis -t z80 --origin 0x8000 calls.bin {flags}"));
    assert_eq!(listing("--line-map send.lines").matches("inc a").count(), 1);
    assert_eq!(listing("").matches("inc a").count(), 14);
}
