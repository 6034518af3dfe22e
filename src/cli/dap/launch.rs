//! Building the program or the test that a `launch` names.

use std::env;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::Connection;
use crate::cli::build::ProjectChoice;
use crate::cli::host::SavedFiles;
use crate::cli::run::{self, Audience};
use crate::cli::session::Session;
use crate::dap::Launch;
use crate::host::normalised_path;
use crate::project::{Flags, parse_words};
use crate::run::Plan;
use crate::run::debug::{Debugger, Refusal, Workplace, wording};
use crate::run::testing::{Ready, TestFile};
use crate::source::{Diagnostics, Place, Severity, Sources, quoted, quoted_path};

/// Comes back when the session is over, or else with the reason why there is none.
pub fn carry_out(launch: &Launch, connection: &mut Connection) -> Result<(), Refusal> {
    // One process serves one program, so it may stand where `polyasm run` would.
    let previous = env::current_dir();
    let folder = path::absolute(Path::new(".").join(launch.cwd.clone().unwrap_or_default())).unwrap_or_default();
    env::set_current_dir(&folder).map_err(|error| format!("cannot enter {}: {error}", quoted_path(&folder)))?;
    let session = Session::with_files(Arc::new(SavedFiles));
    let mut launcher = Launcher { connection, sources: &session.sources, folder };
    let outcome = match launch.test_file.as_deref().zip(launch.test.as_deref()) {
        Some((file, name)) => launcher.test(file, name),
        None => launcher.program(&launch.args),
    };
    _ = previous.and_then(env::set_current_dir);
    outcome
}

struct Launcher<'a> {
    connection: &'a mut Connection,
    sources: &'a Sources,
    /// The current one, as the client spells it.
    folder: PathBuf,
}

impl Launcher<'_> {
    fn program(&mut self, words: &[String]) -> Result<(), Refusal> {
        let sources = self.sources;
        let flags: run::Flags = parse_words(words).map_err(|error| wording(&error))?;
        if flags.with.is_some() {
            return Err("--with hands the program to another emulator, so there is nothing to debug".into());
        }
        let (mut project, mut faults) = flags.project(sources);
        if project.run.trace.take().is_some() {
            self.connection.adapter.say("The debugger writes no trace; `polyasm run` does.\n");
        }
        let plan = (!faults.has_errors()).then(|| Plan::new(project, sources)).and_then(|plan| faults.report(plan));
        let plan = self.passing(plan, &faults)?;

        let (loaded, mut diagnostics) = plan.load(sources);
        let prepared = loaded.as_ref().and_then(|(subject, outputs)| {
            let prepared = flags.prepare(&plan, subject, outputs, Audience::Editor, &mut diagnostics);
            diagnostics.report(prepared)
        });
        let (run, clock) = self.passing(prepared, &diagnostics)?;
        self.debug(run.debug(clock, Workplace::real(plan.settings.dir.as_deref(), sources), sources));
        Ok(())
    }

    fn test(&mut self, path: &Path, name: &str) -> Result<(), Refusal> {
        let sources = self.sources;
        let mut faults = Diagnostics::new(sources);
        let project_file = ProjectChoice::default().file_above(path.parent().unwrap_or(Path::new("")), sources.files());
        let read = TestFile::read(path, project_file.as_deref(), Flags::default(), &mut faults);
        let read = faults.report(read);
        let Some((file, project)) = read else { return self.passing(None, &faults) };
        file.prepare(
            project,
            |other| other == name,
            faults,
            |ready, diagnostics| {
                if ready.is_none() && !diagnostics.has_errors() {
                    return Err(format!("{} has no test {}", quoted_path(path), quoted(name)));
                }
                let Ready { runner, tests, plan } = self.passing(ready, diagnostics)?;
                let mut failures = diagnostics.fork();
                let debugger = runner.debug(&tests[0], plan).map_err(|errors| failures.extend(errors)).ok();
                let debugger = self.passing(debugger, &failures)?;
                self.debug(debugger);
                Ok(())
            },
        )
    }

    /// Shows the messages of a step, and gives its result unless one of them is an error.
    fn passing<T>(&mut self, result: Option<T>, diagnostics: &Diagnostics) -> Result<T, Refusal> {
        self.connection.adapter.say(&diagnostics.to_text());
        let Some(error) = diagnostics.iter().find(|message| message.severity == Severity::Error) else {
            return result.ok_or_else(|| "there is no program to run".to_owned());
        };
        Err(match error.place {
            Place::Span(span) => format!("{}: {}", self.sources.position(span), wording(error)),
            Place::File(ref path) => format!("{}: {}", crate::source::shown(path), wording(error)),
            Place::Nowhere => wording(error),
        })
    }

    fn debug(&mut self, mut debugger: Debugger) {
        let files = self.sources.files();
        let paths =
            self.sources.inputs().map(|(path, _)| (files.canonical(path), normalised_path(&self.folder.join(path))));
        // To take `..` out of a path may change which file it names.
        let spellings = paths.filter(|(canonical, spelling)| files.canonical(spelling) == *canonical);
        self.connection.adapter.launched(&mut debugger, spellings);
        self.connection.debug(debugger, self.sources);
    }
}
