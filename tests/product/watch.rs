//! `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::support::{POLYASM, Sandbox};

struct Watcher {
    child: Child,
    lines: Receiver<String>,
}

impl Watcher {
    fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let mut child = sandbox.command(POLYASM).args(arguments).stderr(Stdio::piped()).spawn().unwrap();
        let messages = BufReader::new(child.stderr.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || messages.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    /// Waits for the end of a build with this verdict.
    #[track_caller]
    fn expect(&self, verdict: &str) {
        while !self.lines.recv_timeout(Duration::from_secs(60)).expect("a build").starts_with(verdict) {}
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn save_by_renaming(sandbox: &Sandbox, name: &str, text: &str) {
    sandbox.write("new", text);
    fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    fs::rename(sandbox.path("new"), sandbox.path(name)).unwrap();
}

#[test]
fn it_builds_again_after_changes_errors_and_lost_files() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tal", "01 ~lib/b.tal");
    let watcher = Watcher::start(&sandbox, &["build", "--watch", "a.tal"]);
    watcher.expect("failed");
    for (text, byte) in [("02", 2), ("03", 3)] {
        save_by_renaming(&sandbox, "lib/b.tal", text);
        watcher.expect("finished");
        assert_eq!(sandbox.read("a.rom"), [1, byte]);
    }
    fs::remove_file(sandbox.path("a.tal")).unwrap();
    watcher.expect("failed");
    sandbox.write("a.tal", "04");
    watcher.expect("finished");
    assert_eq!(sandbox.read("a.rom"), [4]);
}

#[test]
fn it_follows_the_project_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tal", "01").write("b.tal", "02").write("polyasm.toml", "sources = ['a.tal']\nwatch = true");
    let watcher = Watcher::start(&sandbox, &["build", "-o", "out"]);
    watcher.expect("finished");
    save_by_renaming(&sandbox, "polyasm.toml", "sources = [");
    watcher.expect("failed");
    save_by_renaming(&sandbox, "polyasm.toml", "sources = ['b.tal']");
    watcher.expect("finished");
    assert_eq!(sandbox.read("out"), [2]);
}

#[test]
fn a_bad_command_line_does_not_wait() {
    Sandbox::new().fail("polyasm build --watch a.tal --format none", 2);
}

#[test]
fn it_sees_new_matches_and_shows_the_areas() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "defb 1").write("polyasm.toml", "sources = ['**/*.z80']\nrom-area = 'boot=0:4'");
    let watcher = Watcher::start(&sandbox, &["build", "--watch", "-o", "out"]);
    watcher.expect("boot: 1 of 4 bytes used, 3 left in 1 gap");
    save_by_renaming(&sandbox, "lib/b.z80", "defb 2");
    watcher.expect("boot: 2 of 4 bytes used");
    assert_eq!(sandbox.read("out"), [1, 2]);
}
