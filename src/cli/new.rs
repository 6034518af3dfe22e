//! `polyasm new`: a small project that builds, runs and passes its tests.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use super::console;
use super::host::write_with_folders;
use crate::machines::choose_target;
use crate::program::Output;
use crate::source::{Diagnostic, Diagnostics, MessageFormat, Result, Sources, shown};
use crate::target::Target;

#[derive(clap::Args)]
pub struct Flags {
    /// The machine; `polyasm targets` lists them
    #[arg(short, long, value_name = "NAME")]
    target: String,
    /// A folder that is empty, or does not exist yet
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Flags {
    pub fn run(&self) -> ExitCode {
        let target = match choose_target(&self.target) {
            Ok(target) => target,
            Err(message) => return console::refuse_command_line(message, console::TRY_HELP),
        };
        let sources = Sources::default();
        let mut diagnostics = Diagnostics::new(&sources);
        if diagnostics.report(self.write(target)).is_none() {
            return console::conclude(&diagnostics, MessageFormat::Human);
        }
        let names = Vec::from_iter(target.template.iter().map(|&(name, _)| name)).join(", ");
        console::print(format!(
            "made {names} in {}\nthere, try `polyasm run` and `polyasm test`\n",
            shown(&self.folder)
        ))
    }

    fn write(&self, target: &Target) -> Result<()> {
        let refuse = |message| Err(Diagnostic::error(self.folder.as_path(), message));
        match fs::read_dir(&self.folder).map(|mut entries| entries.next().is_some()) {
            Ok(true) => return refuse("the folder is not empty".to_owned()),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return refuse(format!("cannot use it as a folder: {error}"));
            }
            _ => {}
        }
        let files = target.template.iter().map(|&(name, text)| Output::new(self.folder.join(name), text.into()));
        write_with_folders(&Vec::from_iter(files))
    }
}
