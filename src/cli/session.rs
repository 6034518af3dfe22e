//! One build on the real host.

use std::process::ExitCode;
use std::sync::Arc;

use super::console;
use super::host::{Timeline, make_folders, real_host, write_all};
use super::progress::showing;
use crate::host::{Files, Host, Phase, Progress};
use crate::project::{Outcome, Request};
use crate::source::{MessageFormat, Sources};

pub struct Session {
    pub sources: Sources,
    pub timeline: Arc<Timeline>,
}

impl Session {
    /// For the only build of this process, whose end frees the memory.
    pub fn once() -> &'static Self {
        Box::leak(Box::new(Self::on(Host { builds_once: true, ..real_host() })))
    }

    pub fn with_files(files: Arc<dyn Files>) -> Self {
        Self::on(Host { files, ..real_host() })
    }

    fn on(host: Host) -> Self {
        let timeline = Arc::new(Timeline::default());
        Self { sources: Sources::new(Host { progress: timeline.clone(), ..host }), timeline }
    }

    /// What a front door does with its request: builds, writes the outputs and reports.
    pub fn carry_out(&self, request: Request) -> ExitCode {
        let request = request.with_environment(self.sources.host());
        self.deliver(&request, self.build(&request), MessageFormat::Human)
    }

    pub fn build<'s>(&'s self, request: &'s Request) -> Outcome<'s> {
        showing(&self.timeline, || request.build(&self.sources))
    }

    /// Writes the outputs and reports.
    pub fn deliver(&self, request: &Request, outcome: Outcome, format: MessageFormat) -> ExitCode {
        let Outcome { mut diagnostics, outputs, .. } = outcome;
        self.timeline.start(Phase::Write);
        let prepared = if request.makes_folders { make_folders(&outputs) } else { Ok(()) };
        diagnostics.report(prepared.and_then(|()| write_all(&outputs)));
        console::conclude(&diagnostics, format)
    }
}
