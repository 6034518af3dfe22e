//! `polyasm build` and `polyasm check`, once or with `--watch`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, thread};

use clap::{ArgMatches, Args};

use super::console;
use super::progress::{showing, timings};
use crate::project::{Project, Request, Settings, find_project_file};
use crate::source::{Diagnostics, MessageFormat, Place, Snapshot, Sources, Unsaved};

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

pub struct Build<'a> {
    pub flags: BuildFlags,
    pub matches: &'a ArgMatches,
    pub writes: bool,
}

impl Build<'_> {
    pub fn run(&self) -> ExitCode {
        let sources = Sources::default();
        let (project, faults) = self.project(&sources);
        if project.settings.watch {
            return self.watch();
        }
        self.build(project, faults).unwrap_or_else(|status| status)
    }

    fn project<'s>(&self, sources: &'s Sources) -> (Project, Diagnostics<'s>) {
        let nearest = || find_project_file(&env::current_dir().ok()?, sources);
        let file = if self.flags.no_config { None } else { self.flags.config.clone().or_else(nearest) };
        let mut faults = Diagnostics::new(sources);
        (Project::new(self.matches, file.as_deref(), &mut faults), faults)
    }

    /// An error is a bad command line.
    fn build(&self, project: Project, mut faults: Diagnostics) -> Result<ExitCode, ExitCode> {
        let (sources, format) = (faults.sources(), project.settings.message_format);
        let prints_timings = project.settings.timings;
        faults.report(project.check_endings());
        if !faults.has_errors() {
            match project.into_request() {
                Ok(request) => return Ok(self.carry_out(&request.with_environment(), sources, format, prints_timings)),
                Err(error) if error.place == Place::Nowhere => {
                    return Err(console::refuse_command_line(&error.message, "For more information, try '--help'."));
                }
                Err(error) => faults.push(error),
            }
        }
        Ok(console::conclude(&faults, format))
    }

    fn carry_out(&self, request: &Request, sources: &Sources, format: MessageFormat, prints_timings: bool) -> ExitCode {
        let progress = &request.job.progress;
        let status = match self.writes {
            true => console::build_with(request, sources, format),
            false => console::conclude(&showing(progress, || request.build(sources)).diagnostics, format),
        };
        if prints_timings {
            console::print_error(timings(progress));
        }
        status
    }

    /// Ends only if the command line is bad from the start.
    fn watch(&self) -> ExitCode {
        let mut is_first = true;
        loop {
            let sources = Sources::watched(Snapshot::default());
            let (project, faults) = self.project(&sources);
            let is_for_people = project.settings.message_format == MessageFormat::Human;
            let verdict = match self.build(project, faults) {
                Err(status) if is_first => return status,
                Ok(ExitCode::SUCCESS) => "finished",
                _ => "failed",
            };
            if is_for_people {
                console::print_error(format!("{verdict}; waiting for a change\n"));
            }
            wait_for_change(sources.snapshot().expect("the sources are watched"));
            is_first = false;
        }
    }
}

/// Polls, which unlike the system's notices works alike for a file that is renamed into place, one whose folder does
/// not exist yet, and one on a network drive. Looking takes at most a twentieth of the time.
fn wait_for_change(snapshot: &Snapshot) {
    const PAUSE: Duration = Duration::from_millis(50);
    let none = Unsaved::default();
    let mut started = Instant::now();
    while snapshot.is_current(&none) {
        thread::sleep(PAUSE.max(started.elapsed() * 20));
        started = Instant::now();
    }
    // A save may take several steps, but a file that never rests must not hold up the build.
    for _ in 0..20 {
        let now = snapshot.retaken();
        thread::sleep(PAUSE / 2);
        if now.is_current(&none) {
            break;
        }
    }
}
