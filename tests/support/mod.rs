//! What the test programs share.
#![allow(dead_code, unused_imports, reason = "each test program uses its own part")]

pub mod case;
pub mod dcpu16;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub const POLYASM: &str = env!("CARGO_BIN_EXE_polyasm");

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn is_installed(program: &str) -> bool {
    let program = &format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

/// `path` is absolute. Only a blank and an `é` are escaped.
pub fn file_uri(path: &Path) -> String {
    let path = path.to_str().unwrap().trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", path.trim_start_matches('/')).replace(' ', "%20").replace('é', "%C3%A9")
}

/// An empty folder to run commands in.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a copy of one folder of `examples/`.
    pub fn with_example(machine: &str) -> Self {
        let sandbox = Self::new();
        for entry in fs::read_dir(in_checkout("examples").join(machine)).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                sandbox.write(entry.file_name(), fs::read(entry.path()).unwrap());
            }
        }
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(&name)).unwrap_or_else(|error| panic!("{}: {error}", name.as_ref().display()))
    }

    pub fn read_text(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// `program`, in this folder and with no setting of the user's.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_clear().env("HOME", self.0.path()).env("LC_ALL", "C.UTF-8");
        // Windows starts no program without the second.
        command.envs(["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command
    }

    /// A line as a shell would split it: any `NAME=value`, then `polyasm` or a front door, then the arguments.
    pub fn run_with_input(&self, line: &str, input: &[u8]) -> Output {
        let words = shlex::split(line).expect("the quotes pair up");
        let settings = words.iter().map_while(|word| word.split_once('='));
        let rest = &words[settings.clone().count()..];
        let mut command = self.command(POLYASM);
        command.envs(settings).args(&rest[usize::from(rest[0] == "polyasm")..]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that does not read its input closes the pipe.
        _ = child.stdin.take().unwrap().write_all(input);
        child.wait_with_output().unwrap()
    }

    pub fn run(&self, line: &str) -> Output {
        self.run_with_input(line, b"")
    }

    /// Runs a line that must succeed, and gives its standard output.
    #[track_caller]
    pub fn succeed(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "`{line}` failed:\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Runs a line that must end with `status`, and gives its standard error.
    #[track_caller]
    pub fn fail(&self, line: &str, status: i32) -> String {
        let output = self.run(line);
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "`{line}` said:\n{messages}");
        messages
    }
}
