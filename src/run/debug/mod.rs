//! The debugger, as a library. The debug adapter and the playground are two faces of it.
//!
//! It never blocks and starts no thread. Its caller [sets it going](Debugger::start), and then calls
//! [`Debugger::proceed`] for a moment's work at a time, in between seeing to the user.

mod backward;
mod breakpoints;
mod forward;
mod lines;
mod query;
mod time;
mod trigger;
pub mod view;

use self::backward::{Goal, Landing, Rewind};
use self::breakpoints::{Breakpoints, Hit};
pub use self::breakpoints::{Group, Placed, Request, Target};
use self::forward::Step;
use self::lines::{INNERMOST, Lines, Spot};
use self::query::Scope;
pub use self::query::{Refusal, wording};
pub use self::time::{Beat, Channel, Workplace};
use self::time::{Outside, Pause, Timeline};
pub use self::trigger::Terms;
use self::view::View;
use super::calendar::Clock;
use super::engine::{Bounds, End};
use super::expression::Store;
use super::messages::Narrator;
use super::session::Ran;
use super::subject::{Plan, Subject};
use super::testing::Case;
use crate::source::{Diagnostic, Diagnostics, Levels, MessageFormat, Sources, escaped, render};
use crate::target::decoder::Decoder;
use crate::target::system::{Aim, Event, System, Typing};

/// A program that is loaded, with what stands round it.
pub(super) struct Start<'a> {
    pub system: Box<dyn System>,
    pub bounds: Bounds,
    pub folder: Workplace<'a>,
    pub clock: Clock,
    pub test: Option<Case<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// To the first line.
    Enter,
    Continue,
    In(Grain),
    Over(Grain),
    Out,
    Back(Grain),
    /// Back to a breakpoint.
    Reverse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Line,
    Instruction,
}

#[derive(Clone, Debug)]
pub enum Activity {
    Running(Beat),
    /// Nothing more will happen until the user types or pauses.
    Waiting,
    Stopped(Reason),
}

#[derive(Clone, Debug)]
pub enum Reason {
    Entry,
    Step,
    Pause,
    /// There is at least one.
    Breakpoints(Vec<Request>),
    /// It has gone back as far as it can.
    StartOfHistory,
    /// The run cannot go on, but it can go back.
    Fault(Diagnostic),
    Ended,
}

enum Task {
    /// With a step, and the reason for the stop at its end.
    Forward(Option<(Step, Reason)>),
    Backward(Rewind),
    /// It is done already.
    Report(Reason),
}

pub struct Debugger<'a> {
    subject: &'a Subject,
    levels: &'a Levels,
    decoder: Box<dyn Decoder>,
    lines: Lines<'a>,
    scope: Scope<'a>,
    timeline: Timeline<'a>,
    breakpoints: Breakpoints,
    task: Option<Task>,
    /// Which of the instruction's [lines](lines) is shown.
    level: usize,
    /// The cell at which the run has started.
    entry: Option<u32>,
    /// A warning that the user has made an error has been given.
    has_denied: bool,
}

impl<'a> Debugger<'a> {
    pub(super) fn new(start: Start<'a>, plan: &'a Plan, subject: &'a Subject, sources: &'a Sources) -> Self {
        let Start { system, bounds, folder, clock, test } = start;
        let entry = system.cell_of(system.program_counter());
        let mut timeline = Timeline::new(system, bounds, Outside::new(folder, clock, test.is_some()));
        if let Some(case) = &test {
            timeline.type_bytes(case.stage.test.input.clone());
            timeline.end_input();
        }
        Self {
            subject,
            levels: &plan.request.levels,
            decoder: plan.decoder(),
            lines: Lines::new(&subject.map, sources),
            scope: Scope { map: &subject.map, test },
            timeline,
            breakpoints: Breakpoints::default(),
            task: None,
            level: 0,
            entry,
            has_denied: false,
        }
    }

    /// The machine as it is at this moment.
    pub fn view(&self) -> View<'_> {
        View {
            system: self.timeline.system(),
            lines: &self.lines,
            scope: &self.scope,
            decoder: &*self.decoder,
            is_at_instruction: self.timeline.moment().arrival.is_some(),
            level: self.level,
            entry: self.entry,
            own_calls: self.narrator().own_calls,
        }
    }

    pub fn set_breakpoints(&mut self, group: &Group, requests: Vec<Request>) -> Vec<Result<Placed, Refusal>> {
        let outcomes = self.breakpoints.replace(group, requests, &self.lines, &self.scope, self.timeline.system());
        self.timeline.set_stops(&self.breakpoints.cells(), &self.breakpoints.guards());
        outcomes
    }

    /// After a step back, this drops the future.
    pub fn store(&mut self, stores: Vec<Store>) {
        self.timeline.store(stores);
    }

    /// As if the user had typed it and pressed Enter.
    pub fn type_line(&mut self, line: &str) {
        let enter = if let Typing::Keys { enter } = self.timeline.system().typing() { enter } else { b'\n' };
        self.timeline.type_bytes([line.as_bytes(), &[enter]].concat());
    }

    pub fn end_input(&mut self) {
        self.timeline.end_input();
    }

    #[cfg_attr(not(feature = "playground"), expect(dead_code, reason = "an editor shows no screen"))]
    pub fn handle(&mut self, event: Event) {
        self.timeline.handle(event);
    }

    /// What has been printed since the last call.
    pub fn take_output(&mut self) -> Vec<(Channel, Vec<u8>)> {
        std::mem::take(&mut self.timeline.outside.unshown)
    }

    /// Adds to that, as a terminal does when it echoes.
    #[cfg(feature = "playground")]
    pub fn echo(&mut self, text: &str) {
        self.timeline.outside.show(Channel::Log, text.as_bytes());
    }

    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    pub fn start(&mut self, motion: Motion) {
        let mut spot = self.lines.spot(self.timeline.system());
        let levels = spot.statement.map_or(1, |statement| self.lines.levels(statement).len());
        let level = self.level.min(levels - 1);
        let is_at_instruction = self.timeline.moment().arrival.is_some();
        if let Motion::In(Grain::Instruction) | Motion::Over(Grain::Instruction) = motion {
            spot.statement = None;
        }
        let step = |step| Task::Forward(Some((step, Reason::Step)));
        let back = |goal| Task::Backward(Rewind::new(goal, &self.timeline));
        self.task = Some(match motion {
            Motion::Enter if self.lines.files.is_empty() => Task::Forward(Some((Step::INSTRUCTION, Reason::Entry))),
            Motion::Enter => Task::Forward(Some((Step::FIRST_LINE, Reason::Entry))),
            // A step only shows a fault again, so that a slip of the finger does not end the session.
            Motion::Continue if self.timeline.end().is_some() => Task::Report(Reason::Ended),
            Motion::Continue => Task::Forward(None),
            Motion::In(Grain::Line) if level + 1 < levels && is_at_instruction => {
                self.level = level + 1;
                Task::Report(Reason::Step)
            }
            Motion::In(_) => step(Step::into(spot)),
            Motion::Over(_) => step(Step::over(spot, level)),
            Motion::Out => Step::out(spot, level).map_or(Task::Forward(None), step),
            Motion::Back(Grain::Line) if is_at_instruction && spot.statement.is_some() => {
                back(Goal::Line { from: spot, level })
            }
            // A fault or a wait may lie in a routine of the system's, and the user wants the line that led there.
            Motion::Back(Grain::Line) if !is_at_instruction && self.subject.map.has_source() => {
                back(Goal::Line { from: Spot { statement: None, depth: usize::MAX, ..spot }, level })
            }
            Motion::Back(_) => back(Goal::Instruction),
            Motion::Reverse => back(Goal::Breakpoint),
        });
    }

    pub fn pause(&mut self) {
        match self.task.take() {
            Some(Task::Backward(rewind)) => rewind.give_up(&mut self.timeline),
            // One more beat brings it to an instruction, unless the CPU stands still.
            Some(Task::Forward(_)) if self.timeline.moment().arrival.is_none() => {
                self.task = match self.run_forward(Some(&(Step::INSTRUCTION, Reason::Pause))) {
                    Activity::Stopped(reason) => Some(Task::Report(reason)),
                    _ => None,
                };
            }
            Some(Task::Forward(_)) => {}
            done @ (Some(Task::Report(_)) | None) => {
                self.task = done;
                return;
            }
        }
        if self.task.is_none() {
            self.level = INNERMOST;
            self.task = Some(Task::Report(Reason::Pause));
        }
    }

    /// Does a few milliseconds' work at most. Nothing if it is not running.
    pub fn proceed(&mut self) -> Option<Activity> {
        let mut task = self.task.take()?;
        let activity = match &mut task {
            Task::Forward(step) => self.run_forward(step.as_ref()),
            Task::Backward(rewind) => self.run_backward(rewind),
            Task::Report(reason) => Activity::Stopped(reason.clone()),
        };
        match activity {
            Activity::Stopped(_) => self.timeline.prepare_to_go_back(),
            _ => self.task = Some(task),
        }
        Some(activity)
    }

    fn run_forward(&mut self, step: Option<&(Step, Reason)>) -> Activity {
        let pause = self.timeline.advance(step.map_or(Aim::BREAKPOINT, |(step, _)| step.aim()));
        self.report_findings();
        match pause {
            Pause::Beat(beat) => Activity::Running(beat),
            Pause::Waiting => Activity::Waiting,
            Pause::Ended => {
                self.level = INNERMOST;
                let fault = self.fault();
                if self.scope.test.is_none() {
                    self.log(&fault);
                }
                Activity::Stopped(fault.map_or(Reason::Ended, Reason::Fault))
            }
            Pause::Arrived => self.arrive(step).map_or(Activity::Running(Beat::default()), Activity::Stopped),
        }
    }

    /// Says why the run stops at this instruction, if it does.
    fn arrive(&mut self, step: Option<&(Step, Reason)>) -> Option<Reason> {
        let touched = self.timeline.take_touched();
        let mut hits = self.breakpoints.hits_of_data(&touched, &self.scope, self.timeline.system());
        hits.extend(self.breakpoints.hits_here(&self.scope, self.timeline.system()));
        for &hit in &hits {
            self.breakpoints.count(hit);
            if let Some(message) = self.breakpoints.message(hit, &self.scope, self.timeline.system()) {
                self.timeline.outside.show(Channel::Log, message.as_bytes());
            }
        }
        hits.retain(|&hit| self.breakpoints.stops(hit));
        let step_end = step.and_then(|(step, reason)| {
            Some((step.ends_at(self.lines.spot(self.timeline.system()), &self.lines)?, reason))
        });
        if !hits.is_empty() && !matches!(step_end, Some((_, Reason::Entry))) {
            return Some(self.stop_at(&hits));
        }
        let (level, reason) = step_end?;
        self.level = level;
        Some(reason.clone())
    }

    fn run_backward(&mut self, rewind: &mut Rewind) -> Activity {
        match rewind.search(&mut self.timeline, &mut self.breakpoints, &self.lines, &self.scope) {
            None => Activity::Running(Beat::default()),
            Some(Landing::Breakpoint(hits)) => Activity::Stopped(self.stop_at(&hits)),
            Some(Landing::Step(level)) => {
                self.level = level;
                Activity::Stopped(Reason::Step)
            }
            Some(Landing::Start) => {
                self.level = 0;
                self.pass_start_up();
                Activity::Stopped(Reason::StartOfHistory)
            }
        }
    }

    /// At the start of history, goes on to a line of source if one is near.
    fn pass_start_up(&mut self) {
        const INSTRUCTIONS_TRIED: usize = 1 << 12;
        let aim = Aim { heeds_breakpoints: false, ..Step::INSTRUCTION.aim() };
        for _ in 0..INSTRUCTIONS_TRIED {
            let has_line = self.lines.spot(self.timeline.system()).statement.is_some();
            if has_line || self.lines.files.is_empty() || !self.timeline.is_in_past() {
                return;
            }
            self.timeline.advance(aim);
        }
    }

    fn stop_at(&mut self, hits: &[Hit]) -> Reason {
        self.level = hits.iter().filter_map(|hit| hit.level).min().unwrap_or(INNERMOST);
        Reason::Breakpoints(hits.iter().map(|&hit| self.breakpoints.request(hit).clone()).collect())
    }

    fn narrator(&self) -> Narrator<'_> {
        let system = self.timeline.system();
        match &self.scope.test {
            Some(case) => case.stage.narrator(system),
            None => Narrator { map: &self.subject.map, system, own_calls: 0 },
        }
    }

    /// The fault at which the run stands, if it does.
    pub fn fault(&self) -> Option<Diagnostic> {
        self.narrator().failure(self.timeline.end()?)
    }

    fn report_findings(&mut self) {
        let findings = self.timeline.take_findings();
        if findings.is_empty() || !(self.subject.settings.check || self.scope.test.is_some()) {
            return;
        }
        let mut diagnostics = Diagnostics::with_levels(self.lines.sources, self.levels);
        diagnostics.extend(findings.iter().filter_map(|finding| self.narrator().warning(finding)));
        self.has_denied |= diagnostics.has_errors();
        self.log(diagnostics.iter());
    }

    fn log<'d>(&mut self, messages: impl IntoIterator<Item = &'d Diagnostic>) {
        for message in messages {
            let text = render(message, self.lines.sources, MessageFormat::Human, false);
            self.timeline.outside.show(Channel::Log, text.as_bytes());
        }
    }

    /// As `polyasm run` would end here.
    pub fn status(&self) -> u8 {
        match self.timeline.end() {
            _ if self.has_denied => 1,
            Some(End::Status(status)) => *status,
            Some(_) => 1,
            None => 0,
        }
    }

    /// The session is over, wherever the run stands. A test's verdict goes to the output.
    pub fn finish(&mut self) -> Ran {
        let end = self.timeline.end().cloned();
        let parting_text = if end.is_some() { self.timeline.system().parting_text() } else { Vec::new() };
        self.timeline.outside.show(Channel::Output, &parting_text);
        if let Workplace::Real(fence) = &self.timeline.outside.workplace {
            self.log(&Vec::from_iter(fence.warnings()));
        }
        let Some(Case { stage, trial, .. }) = &self.scope.test else {
            return Ran::new(self.status(), self.subject, self.timeline.latest_system(), self.lines.sources);
        };
        let output = [self.timeline.outside.transcript.take().unwrap_or_default(), parting_text].concat();
        let verdict = end.map(|end| stage.judge(&end, trial, self.timeline.system(), &output));
        let name = escaped(stage.test.name.as_bytes()).into_owned();
        let (status, line) = match &verdict {
            Some(Ok(cycles)) if !self.has_denied => (0, format!("ok      {name} ({cycles} cycles)\n")),
            Some(_) => (1, format!("FAILED  {name}\n")),
            None => (0, String::new()),
        };
        self.timeline.outside.show(Channel::Log, line.as_bytes());
        self.log(verdict.iter().filter_map(|verdict| verdict.as_ref().err()).flatten());
        Ran { status, outputs: Vec::new(), statistics: None }
    }
}
