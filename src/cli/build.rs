//! `polyasm build` and `polyasm check`, once or with `--watch`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::progress::timings;
use super::session::Session;
use super::{console, watch};
use crate::host::{Files, normalised_path};
use crate::project::{Project, Settings, find_project_file};
use crate::source::{Diagnostics, Sources};

#[derive(Args)]
pub struct BuildFlags {
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub project: ProjectChoice,
}

#[derive(Args, Default)]
pub struct ProjectChoice {
    /// Read the settings from FILE [default: the nearest polyasm.toml]
    #[arg(long, value_name = "FILE", help_heading = "Project")]
    config: Option<PathBuf>,
    /// Read no polyasm.toml
    #[arg(long, conflicts_with = "config", help_heading = "Project")]
    no_config: bool,
}

impl ProjectChoice {
    pub fn file(&self, files: &dyn Files) -> Option<PathBuf> {
        if self.no_config {
            return None;
        }
        self.config.clone().or_else(|| find_project_file(&files.canonical(Path::new("")), files))
    }

    /// The same, but the search starts in `folder`.
    pub fn file_above(&self, folder: &Path, files: &dyn Files) -> Option<PathBuf> {
        if self.no_config || self.config.is_some() {
            return self.file(files);
        }
        let found = folder.join(find_project_file(&files.canonical(folder), files)?);
        // Messages show the path, so `..` should not stand in it without need.
        let short = normalised_path(&found);
        Some(if files.identify(&short) == files.identify(&found) { short } else { found })
    }
}

pub struct Build {
    pub flags: BuildFlags,
    /// `check` does not.
    pub writes: bool,
}

impl Build {
    pub fn run(&self) -> ExitCode {
        let session = Session::once();
        let (project, faults) = self.project(&session.sources);
        if !project.settings.watch {
            return self.build(project, faults, session);
        }
        watch::repeat(project.settings.message_format.unwrap_or_default(), |files| {
            let session = Session::with_files(files);
            let (project, faults) = self.project(&session.sources);
            self.build(project, faults, &session)
        })
    }

    /// With what is wrong in its file.
    fn project<'s>(&self, sources: &'s Sources) -> (Project, Diagnostics<'s>) {
        let file = self.flags.project.file(sources.files());
        let mut faults = Diagnostics::new(sources);
        let project = Project::new(self.flags.settings.clone(), file.as_deref(), &mut faults);
        (project, faults)
    }

    fn build(&self, project: Project, mut faults: Diagnostics, session: &Session) -> ExitCode {
        let format = project.settings.message_format.unwrap_or_default();
        let prints_timings = project.settings.timings;
        let is_watching = project.settings.watch;
        faults.report(project.check_endings());
        if faults.has_errors() {
            return console::conclude(&faults, format);
        }
        let request = match project.into_request(&session.sources) {
            Ok(request) => request.with_environment(session.sources.host()),
            Err(error) => return console::refuse_settings(error, faults, format),
        };
        let mut outcome = session.build(&request);
        let area_summary = outcome.area_summary.take().filter(|_| is_watching);
        let status = if self.writes {
            session.deliver(&request, outcome, format)
        } else {
            console::conclude(&outcome.diagnostics, format)
        };
        watch::show_areas(area_summary, format);
        if prints_timings {
            console::print_error(timings(&session.timeline));
        }
        status
    }
}
