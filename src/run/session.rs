//! One run for a user: from a loaded program to its status and its reports.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::calendar::Clock;
use super::debug::{Debugger, Start, Workplace};
use super::engine::{Bounds, End, run_attended};
use super::fence::Fence;
use super::messages::Narrator;
use super::report::{self, Tracer};
use super::subject::{Plan, Subject};
use super::surroundings::{Console, Surroundings};
use crate::program::Output;
use crate::source::{Diagnostic, Diagnostics, Place, Result, Sources};
use crate::target::system::{Frames, System, Typing, Watch};

/// What a shell reports of a program that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

/// A program that is loaded, and ready to start.
pub struct Run<'a> {
    plan: &'a Plan,
    subject: &'a Subject,
    system: Box<dyn System>,
}

pub struct Ran {
    /// The program's own. An error among the diagnostics overrides it.
    pub status: u8,
    /// The reports, and the disks and tapes that the program has written.
    pub outputs: Vec<Output>,
    /// For standard error.
    pub statistics: Option<String>,
}

impl Ran {
    pub(super) fn new(status: u8, subject: &Subject, system: &dyn System, sources: &Sources) -> Self {
        let statistics = subject.settings.stats.then(|| report::statistics(system));
        Self { status, outputs: report::outputs(subject, system, sources), statistics }
    }
}

impl<'a> Run<'a> {
    pub fn new(
        plan: &'a Plan,
        subject: &'a Subject,
        arguments: &[Vec<u8>],
        is_live: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self> {
        let settings = &subject.settings;
        if let Some(folder) = settings.dir.as_deref().filter(|folder| !diagnostics.sources().files().is_folder(folder))
        {
            return Err(Diagnostic::error(folder, "--dir names no folder"));
        }
        let mut system = subject.boot(arguments, is_live || settings.frames.is_some(), diagnostics)?;
        let refuse = |message| Err(Diagnostic::error(Place::Nowhere, message));
        if settings.frames.is_some() && system.properties().frames == Frames::None {
            return refuse("this system has no frames for --frames to count; --max-cycles bounds a run");
        }
        if settings.screenshot.is_some() && system.screen().is_none() {
            return refuse("this system has no screen for --screenshot to show");
        }
        let wants_reports = settings.trace.is_some() || settings.profile.is_some() || settings.coverage.is_some();
        if settings.check || settings.stats || wants_reports {
            start_watching(&mut *system, settings.profile.is_some());
        }
        Ok(Self { plan, subject, system })
    }

    /// Every file that the run will write, but for those of the program in its folder.
    pub fn written_files(&self) -> Vec<PathBuf> {
        let settings = &self.subject.settings;
        let reports = [&settings.trace, &settings.profile, &settings.coverage, &settings.screenshot];
        reports.into_iter().flatten().cloned().chain(self.subject.written_files()).collect()
    }

    pub fn typing(&self) -> Typing {
        self.system.typing()
    }

    /// `trace` takes the lines of `--trace` as they come, since there may be billions.
    pub fn go(
        mut self,
        console: &mut dyn Console,
        clock: Clock,
        trace: Option<&mut dyn Write>,
        diagnostics: &mut Diagnostics,
    ) -> Ran {
        let settings = &self.subject.settings;
        let system = &mut *self.system;
        let fence = Fence::new(settings.dir.as_deref(), Path::new(""), diagnostics.sources());
        let mut world = Surroundings::new(console, fence, clock);
        let mut tracer = trace.map(|sink| Tracer::new(sink, self.plan.decoder(), &self.subject.map, system));
        let bounds = Bounds::new(system, settings.max_cycles, settings.frames);
        let end = run_attended(system, &mut world, bounds, tracer.as_mut());
        if !world.console.is_live() {
            system.parting_text().into_iter().for_each(|byte| world.console.print(byte));
        }

        diagnostics.extend(world.fence.warnings());
        if let Some((Err(error), path)) = tracer.map(Tracer::finish).zip(settings.trace.as_deref()) {
            diagnostics.push(Diagnostic::error(path, format!("cannot write the file: {error}")));
        }
        let narrator = Narrator { map: &self.subject.map, system, own_calls: 0 };
        if let Some(watch) = system.tracker().watch().filter(|_| settings.check) {
            diagnostics.extend(watch.findings.iter().filter_map(|finding| narrator.warning(finding)));
        }
        diagnostics.extend(narrator.failure(&end));
        let status = match end {
            End::Status(status) => status,
            End::Interrupted => INTERRUPTED,
            End::Reached | End::Fault(_) | End::CycleLimit(_) => 1,
        };
        Ran::new(status, self.subject, system, diagnostics.sources())
    }

    /// Hands the program to a debugger, which writes no trace.
    pub fn debug(self, clock: Clock, folder: Workplace<'a>, sources: &'a Sources) -> Debugger<'a> {
        let settings = &self.subject.settings;
        let bounds = Bounds::new(&*self.system, settings.max_cycles, settings.frames);
        Debugger::new(
            Start { system: self.system, bounds, folder, clock, test: None },
            self.plan,
            self.subject,
            sources,
        )
    }
}

/// From here on, the system runs with its watchers.
pub fn start_watching(system: &mut dyn System, counts_calls: bool) {
    let entry = system.cell_of(system.program_counter()).unwrap_or(0);
    let watch = Watch::new(system.tracker().cell_count(), entry, system.stack_depth(), counts_calls);
    system.tracker_mut().set_watch(Some(Box::new(watch)));
}
