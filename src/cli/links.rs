//! `polyasm install-links`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use super::{console, dropin};
use crate::source::{Diagnostic, Diagnostics, MessageFormat, Place, Result, Sources};

#[derive(clap::Args)]
pub struct LinkFlags {
    /// A folder on the PATH, which is made if it is missing
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Replace files that have these names
    #[arg(long)]
    force: bool,
}

impl LinkFlags {
    pub fn run(&self) -> ExitCode {
        let sources = Sources::default();
        let mut diagnostics = Diagnostics::new(&sources);
        let program = env::current_exe().and_then(fs::canonicalize);
        let program = program
            .map_err(|error| Diagnostic::error(Place::Nowhere, format!("cannot find this program's file: {error}")));
        if let Some(program) = diagnostics.report(program) {
            self.install(&program, &mut diagnostics);
        }
        console::conclude(&diagnostics, MessageFormat::Human)
    }

    /// Makes no link unless all can be made.
    fn install(&self, program: &Path, diagnostics: &mut Diagnostics) {
        let names = dropin::DROP_INS.iter().flat_map(|drop_in| drop_in.names);
        let mut links: Vec<_> =
            names.map(|name| self.folder.join(name).with_extension(env::consts::EXE_EXTENSION)).collect();
        links.retain(|link| fs::canonicalize(link).ok().is_none_or(|target| target != program));
        for link in links.iter().filter(|link| !self.force && link.symlink_metadata().is_ok()) {
            diagnostics
                .push(Diagnostic::error(link.as_path(), "a file has this name already").help("--force replaces it"));
        }
        if !diagnostics.has_errors() {
            diagnostics.report(links.iter().try_for_each(|link| self.make_link(program, link)));
        }
    }

    fn make_link(&self, program: &Path, link: &Path) -> Result<()> {
        let make = || {
            fs::create_dir_all(&self.folder)?;
            let temporary = tempfile::Builder::new().make_in(&self.folder, |path| link_to(program, path))?;
            Ok::<_, io::Error>(temporary.persist(link)?)
        };
        make().map_err(|error| Diagnostic::error(link, format!("cannot make the link: {error}")))
    }
}

#[cfg(unix)]
fn link_to(program: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, link)
}

/// A symbolic link would need special rights.
#[cfg(not(unix))]
fn link_to(program: &Path, link: &Path) -> io::Result<()> {
    fs::hard_link(program, link)
}
