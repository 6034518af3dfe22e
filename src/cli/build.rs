//! `polyasm build` and `polyasm check`, once or with `--watch`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use clap::Args;

use super::console;
use super::host::Disk;
use super::progress::timings;
use super::session::Session;
use crate::host::Recorder;
use crate::project::{Project, Settings, find_project_file};
use crate::source::{Diagnostics, MessageFormat, Place, Sources};

#[derive(Args)]
pub struct BuildFlags {
    #[command(flatten)]
    settings: Settings,
    /// Read the settings from FILE [default: the nearest polyasm.toml]
    #[arg(long, value_name = "FILE", help_heading = "Project")]
    config: Option<PathBuf>,
    /// Read no polyasm.toml
    #[arg(long, conflicts_with = "config", help_heading = "Project")]
    no_config: bool,
}

pub struct Build {
    pub flags: BuildFlags,
    /// `check` does not.
    pub writes: bool,
}

impl Build {
    pub fn run(&self) -> ExitCode {
        let session = Session::new();
        let (project, faults) = self.project(&session.sources);
        if project.settings.watch {
            return self.watch();
        }
        self.build(project, faults, &session)
    }

    /// With what is wrong in its file.
    fn project<'s>(&self, sources: &'s Sources) -> (Project, Diagnostics<'s>) {
        let files = sources.files();
        let nearest = || find_project_file(&files.canonical(Path::new("")), files);
        let file = if self.flags.no_config { None } else { self.flags.config.clone().or_else(nearest) };
        let mut faults = Diagnostics::new(sources);
        let project = Project::new(self.flags.settings.clone(), file.as_deref(), &mut faults);
        (project, faults)
    }

    fn build(&self, project: Project, mut faults: Diagnostics, session: &Session) -> ExitCode {
        let format = project.settings.message_format.unwrap_or_default();
        let prints_timings = project.settings.timings;
        faults.report(project.check_endings());
        if faults.has_errors() {
            return console::conclude(&faults, format);
        }
        let request = match project.into_request(&session.sources) {
            Ok(request) => request.with_environment(session.sources.host()),
            Err(error) if error.place == Place::Nowhere => {
                return console::refuse_command_line(&error.message, "For more information, try '--help'.");
            }
            Err(error) => {
                faults.push(error);
                return console::conclude(&faults, format);
            }
        };
        let outcome = session.build(&request);
        let status = if self.writes {
            session.deliver(&request, outcome, format)
        } else {
            console::conclude(&outcome.diagnostics, format)
        };
        if prints_timings {
            console::print_error(timings(&session.timeline));
        }
        status
    }

    /// Ends only if the command line is bad from the start.
    fn watch(&self) -> ExitCode {
        let mut is_first = true;
        loop {
            let recorder = Arc::new(Recorder::new(Arc::new(Disk)));
            let session = Session::with_files(recorder.clone());
            let (project, faults) = self.project(&session.sources);
            let is_for_people = project.settings.message_format.unwrap_or_default() == MessageFormat::Human;
            let status = self.build(project, faults, &session);
            if is_first && status == ExitCode::from(console::BAD_COMMAND_LINE) {
                return status;
            }
            if is_for_people {
                let verdict = if status == ExitCode::SUCCESS { "finished" } else { "failed" };
                console::print_error(format!("{verdict}; waiting for a change\n"));
            }
            wait_for_change(&recorder);
            is_first = false;
        }
    }
}

/// Polls, which unlike the system's notices works alike for a file that is renamed into place, one whose folder does
/// not exist yet, and one on a network drive. Looking takes at most a twentieth of the time.
fn wait_for_change(recorder: &Recorder) {
    const PAUSE: Duration = Duration::from_millis(50);
    let mut started = Instant::now();
    while recorder.agrees_with(&Disk) {
        thread::sleep(PAUSE.max(started.elapsed() * 20));
        started = Instant::now();
    }
    // A save may take several steps, but a file that never rests must not hold up the build.
    for _ in 0..20 {
        let now = recorder.retaken();
        thread::sleep(PAUSE / 2);
        if now.agrees_with(&Disk) {
            break;
        }
    }
}
