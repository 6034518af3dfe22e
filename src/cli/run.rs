//! `polyasm run`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use bstr::ByteSlice;
use clap::Args;

use super::build::BuildFlags;
use super::host::{Stream, write_with_folders};
use super::session::Session;
use super::terminal::Terminal;
use super::{console, watch};
use crate::output::Guard;
use crate::program::Output;
use crate::project::{Project, Purpose, RunSettings};
use crate::run::{Clock, Plan, Run, Subject};
use crate::source::{Diagnostic, Diagnostics, MessageFormat, Place, Result, Sources, quoted};
use crate::target::system::Calendar;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    build: BuildFlags,
    /// Write the program, and start COMMAND with its path in place of {}, or last
    #[arg(long, value_name = "COMMAND", help_heading = "Running", conflicts_with = "image")]
    pub(super) with: Option<OsString>,
    #[command(flatten)]
    settings: RunSettings,
    /// The program's arguments
    #[arg(last = true, value_name = "WORD", help_heading = "Arguments")]
    words: Vec<OsString>,
}

/// Who is at the other end of standard input and output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    User,
    /// They carry a protocol, so nothing else may use them.
    Editor,
}

impl Flags {
    pub fn run(&self) -> ExitCode {
        let session = Session::once();
        let (project, faults) = self.project(&session.sources);
        if !project.settings.watch {
            return self.run_once(project, faults, session);
        }
        watch::repeat(project.settings.message_format.unwrap_or_default(), |files| {
            let session = Session::with_files(files);
            let (project, faults) = self.project(&session.sources);
            self.run_once(project, faults, &session)
        })
    }

    /// With what is wrong in its file.
    pub(super) fn project<'s>(&self, sources: &'s Sources) -> (Project, Diagnostics<'s>) {
        let purpose = if self.with.is_some() { Purpose::Build } else { Purpose::Run };
        let mut project = Project::from_flags(self.build.settings.clone(), self.settings.clone(), purpose);
        let mut faults = Diagnostics::new(sources);
        let keys = Project::open(self.build.project.file(sources.files()).as_deref(), &mut faults);
        project.fill_in(keys, &mut faults);
        faults.report(project.check_endings());
        (project, faults)
    }

    fn run_once(&self, project: Project, faults: Diagnostics, session: &Session) -> ExitCode {
        let format = project.settings.message_format.unwrap_or_default();
        if faults.has_errors() {
            return console::conclude(&faults, format);
        }
        let status = match &self.with {
            Some(command) => self.hand_over(command, project, format, session),
            None => Plan::new(project, &session.sources).map(|plan| self.emulate(&plan, format, &session.sources)),
        };
        status.unwrap_or_else(|error| console::refuse_settings(error, faults, format))
    }

    fn emulate(&self, plan: &Plan, format: MessageFormat, sources: &Sources) -> ExitCode {
        let (loaded, mut before) = plan.load(sources);
        let Some((subject, outputs)) = loaded else { return console::conclude(&before, format) };
        let prepared = self.prepare(plan, &subject, &outputs, Audience::User, &mut before);
        let trace = || subject.settings.trace.clone().map(Stream::create).transpose();
        let prepared = prepared.and_then(|(run, clock)| Ok((run, clock, trace()?)));
        let prepared = before.report(prepared).filter(|_| !before.has_errors());
        // The messages of the build come before anything that the program prints.
        let status = console::conclude(&before, format);
        watch::show_areas(subject.area_summary.clone().filter(|_| plan.is_watched), format);
        let Some((run, clock, mut trace)) = prepared else { return status };

        let mut diagnostics = before.fork();
        let mut terminal = Terminal::new(run.typing());
        let ran = run.go(&mut terminal, clock, trace.as_mut().map(Stream::writer), &mut diagnostics);
        diagnostics.report(terminal.close());
        diagnostics.report(trace.map(Stream::commit).transpose());
        diagnostics.report(write_with_folders(&ran.outputs));
        let status = console::conclude(&diagnostics, format);
        console::print_error(ran.statistics.unwrap_or_default());
        if diagnostics.has_errors() { status } else { ExitCode::from(ran.status) }
    }

    /// Loads the program, and writes the outputs of the build once no file of the run can clash with anything.
    pub(super) fn prepare<'a>(
        &self,
        plan: &'a Plan,
        subject: &'a Subject,
        outputs: &[Output],
        audience: Audience,
        diagnostics: &mut Diagnostics,
    ) -> Result<(Run<'a>, Clock)> {
        let sources = diagnostics.sources();
        let clock = Clock::choose(sources.host().environment, local_time)?;
        let arguments = Vec::from_iter(self.words.iter().map(|word| word.as_encoded_bytes().to_vec()));
        let is_live = audience == Audience::User && Terminal::can_show_screen();
        let run = Run::new(plan, subject, &arguments, is_live, diagnostics)?;
        let written = run.written_files();
        let mut guard = Guard::new(sources);
        for path in outputs.iter().map(|output| &output.path).chain(&written) {
            if audience == Audience::Editor && sources.files().destination(path).is_none() {
                return Err(Diagnostic::error(path.as_path(), "the debugger writes only to regular files"));
            }
            guard.admit(path)?;
        }
        if diagnostics.has_errors() {
            return Err(Diagnostic::already_reported());
        }
        write_with_folders(outputs)?;
        Ok((run, clock))
    }

    /// `--with`. An error is one of the settings.
    fn hand_over(
        &self,
        command: &OsString,
        project: Project,
        format: MessageFormat,
        session: &Session,
    ) -> Result<ExitCode> {
        let words = shlex::bytes::split(command.as_encoded_bytes()).filter(|words| !words.is_empty());
        let words =
            words.ok_or_else(|| Diagnostic::error(Place::Nowhere, "--with needs a command whose quotes pair up"))?;
        let is_watching = project.settings.watch;
        let request = project.into_request(&session.sources)?.with_environment(session.sources.host());
        let mut outcome = session.build(&request);
        let area_summary = outcome.area_summary.take().filter(|_| is_watching);
        // A source that saves its own files may have no main output.
        let program = outcome.outputs.first().map_or(&request.job.output, |first| &first.path).clone();
        let status = session.deliver(&request, outcome, format);
        watch::show_areas(area_summary, format);
        if status != ExitCode::SUCCESS {
            return Ok(status);
        }
        let line = command_line(&words, &program);
        match Command::new(&line[0]).args(&line[1..]).args(&self.words).status() {
            Ok(status) => Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))),
            Err(error) => {
                let mut diagnostics = Diagnostics::new(&session.sources);
                let message = format!("cannot run {}: {error}", quoted(&words[0]));
                diagnostics.push(Diagnostic::error(Place::Nowhere, message));
                Ok(console::conclude(&diagnostics, format))
            }
        }
    }
}

/// The words with the program's path in place of each `{}`, or else after them.
fn command_line(words: &[Vec<u8>], program: &Path) -> Vec<OsString> {
    // A name that starts with a dash would be taken for an option.
    let is_like_option = program.as_os_str().as_encoded_bytes().starts_with(b"-");
    let program: PathBuf = if is_like_option { Path::new(".").join(program) } else { program.to_owned() };
    let filled = words.iter().map(|word| word.replace("{}", program.as_os_str().as_encoded_bytes()));
    let mut line = Vec::from_iter(filled.map(|word| word.to_os_str_lossy().into_owned()));
    if !words.iter().any(|word| word.contains_str("{}")) {
        line.push(program.into());
    }
    line
}

fn local_time() -> Calendar {
    let now = jiff::ZonedDateTime::now();
    let zone = now.time_zone().to_offset_info(now.timestamp());
    Calendar {
        is_summer_time: zone.dst().is_dst(),
        ..Calendar::at(now.timestamp().as_second(), zone.offset().seconds())
    }
}
