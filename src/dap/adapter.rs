//! The stages of a session, and which function answers which request.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::breakpoints::{self, Registry};
use super::client::{Answer, Client, Request, THREAD};
use super::output::Printer;
use super::{inspection, memory, stops};
use crate::run::debug::{Activity, Beat, Debugger, Grain, Motion, Reason, Refusal};

/// While a program runs, its output is passed on after so many slices of work: about once a millisecond.
const SLICES_BETWEEN_OUTPUTS: u32 = 16;
const INPUT_HINT: &str = "The program waits for input. Type `>` and a line, or `^D` to end the input.\n";

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    /// The words that would follow `polyasm run`.
    #[serde(default)]
    pub args: Vec<String>,
    pub cwd: Option<PathBuf>,
    pub test_file: Option<PathBuf>,
    pub test: Option<String>,
    stop_on_entry: Option<bool>,
    no_debug: Option<bool>,
}

/// What the adapter needs of whoever owns the pipes.
pub enum Demand {
    /// To be answered with [`Adapter::launched`] or [`Adapter::refuse_launch`].
    Launch(Launch),
    /// To be answered with [`Adapter::conclude`], once the program's files are written.
    Finish,
    Quit,
}

pub enum Pace {
    /// There is more to do at once.
    Busy,
    /// The program polls for input. To run flat out would fill its history with that.
    Slow,
    /// Only a message can bring more.
    Idle,
    /// As [`Demand::Finish`].
    Over,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Uninitialized,
    /// The program starts once it is launched and the client has set its breakpoints, in either order.
    Preparing,
    Started,
    Ended,
}

#[derive(Default)]
pub struct Adapter {
    client: Client,
    stage: Stage,
    is_configured: bool,
    launch: Option<Launch>,
    /// It waits for the answer to a demand.
    unanswered: Option<Request>,
    registry: Registry,
    printer: Printer,
    slices: u32,
    has_hinted: bool,
}

impl Adapter {
    pub fn take_messages(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.client.outbox)
    }

    pub fn receive(&mut self, body: &[u8], debugger: Option<&mut Debugger>) -> Option<Demand> {
        let request = match Request::read(body) {
            Ok(request) => request,
            Err((request, refusal)) => {
                self.client.respond(&request, Err(refusal));
                return None;
            }
        };
        let demand = match (request.command.as_str(), &debugger) {
            ("disconnect" | "terminate", Some(_)) => Ok(Demand::Finish),
            ("disconnect", None) => {
                self.client.respond(&request, Ok(json!({})));
                return Some(Demand::Quit);
            }
            ("launch", None) if self.stage == Stage::Preparing => self.read_launch(&request).map(Demand::Launch),
            _ => {
                self.serve(&request, debugger);
                return None;
            }
        };
        match demand {
            Ok(_) => self.unanswered = Some(request),
            Err(ref refusal) => self.client.respond(&request, Err(refusal.clone())),
        }
        demand.ok()
    }

    fn read_launch(&mut self, request: &Request) -> Result<Launch, Refusal> {
        let launch: Launch = request.arguments()?;
        if launch.test_file.is_some() != launch.test.is_some() {
            return Err("`testFile` and `test` go together".into());
        } else if launch.test.is_some() && !launch.args.is_empty() {
            return Err("a test takes its settings from its file, and no `args`".into());
        }
        Ok(self.launch.insert(launch).clone())
    }

    /// Answers a request, and then sends the events that follow from it.
    fn serve(&mut self, request: &Request, mut debugger: Option<&mut Debugger>) {
        let answer = self.answer(request, debugger.as_deref_mut());
        let is_done = answer.is_ok();
        self.client.respond(request, answer);
        match (request.command.as_str(), debugger) {
            _ if !is_done => {}
            ("initialize", _) => self.client.event("initialized", json!({})),
            ("configurationDone", Some(debugger)) => self.start(debugger),
            ("setVariable" | "setExpression" | "writeMemory", _) => self.client.invalidate(),
            ("terminate", None) if self.stage != Stage::Ended => {
                self.stage = Stage::Ended;
                self.client.event("terminated", json!({}));
            }
            _ => {}
        }
    }

    fn answer(&mut self, request: &Request, debugger: Option<&mut Debugger>) -> Answer {
        match (request.command.as_str(), self.stage) {
            ("initialize", Stage::Uninitialized) => {
                self.client.abilities = request.arguments()?;
                self.stage = Stage::Preparing;
                Ok(capabilities())
            }
            (_, Stage::Uninitialized) => Err("`initialize` comes first".into()),
            ("initialize" | "launch", _) => Err(format!("a session has only one `{}`", request.command)),
            ("attach", _) => Err("polyasm runs the program itself; use `launch`".into()),
            ("configurationDone", _) if self.is_configured => Err("the configuration is done already".into()),
            ("configurationDone", _) => {
                self.is_configured = true;
                Ok(json!({}))
            }
            ("terminate", _) => Ok(json!({})),
            ("threads", Stage::Ended) => Ok(json!({ "threads": [] })),
            ("threads", _) => Ok(json!({ "threads": [{ "id": THREAD, "name": "CPU" }] })),
            // A fault always stops the run, so there is nothing to choose.
            ("setExceptionBreakpoints", _) => Ok(json!({})),
            ("setBreakpoints" | "setFunctionBreakpoints" | "setInstructionBreakpoints" | "setDataBreakpoints", _) => {
                let debugger = debugger.filter(|_| self.is_debugging());
                self.registry.set(request, &mut self.client, debugger)
            }
            (_, Stage::Ended) => Err("the program has ended".into()),
            _ => self.answer_of_program(request, debugger.ok_or("no program has been launched")?),
        }
    }

    fn answer_of_program(&mut self, request: &Request, debugger: &mut Debugger) -> Answer {
        let client = &self.client;
        match request.command.as_str() {
            "breakpointLocations" => breakpoints::locations(request, client, debugger.view()),
            "dataBreakpointInfo" => breakpoints::data_info(request, debugger.view()),
            "evaluate" => inspection::evaluate(request, debugger),
            "readMemory" => memory::read(request, debugger.view()),
            "disassemble" => memory::disassemble(request, client, debugger.view()),
            _ if self.stage != Stage::Started => Err("the program starts after `configurationDone`".into()),
            "pause" => {
                request.check_thread()?;
                debugger.pause();
                Ok(json!({}))
            }
            "continue" | "next" | "stepIn" | "stepOut" | "stepBack" | "reverseContinue" => {
                self.set_going(request, debugger)
            }
            "stackTrace" => inspection::stack_trace(request, client, stopped(debugger)?.view()),
            "scopes" => inspection::scopes(request, stopped(debugger)?.view()),
            "variables" => inspection::variables(request, stopped(debugger)?.view()),
            "setVariable" => inspection::set_variable(request, stopped(debugger)?),
            "setExpression" => inspection::set_expression(request, stopped(debugger)?),
            "writeMemory" => memory::write(request, stopped(debugger)?),
            "exceptionInfo" => stops::exception_info(stopped(debugger)?),
            other => Err(format!("polyasm has no request {}", crate::source::quoted(other))),
        }
    }

    fn set_going(&mut self, request: &Request, debugger: &mut Debugger) -> Answer {
        #[derive(Deserialize)]
        struct Arguments {
            granularity: Option<String>,
        }

        request.check_thread()?;
        let Arguments { granularity } = request.arguments()?;
        let grain = if granularity.as_deref() == Some("instruction") { Grain::Instruction } else { Grain::Line };
        let motion = match request.command.as_str() {
            "next" => Motion::Over(grain),
            "stepIn" => Motion::In(grain),
            "stepOut" => Motion::Out,
            "stepBack" => Motion::Back(grain),
            "reverseContinue" => Motion::Reverse,
            _ => Motion::Continue,
        };
        stopped(debugger)?.start(motion);
        Ok(if motion == Motion::Continue { json!({ "allThreadsContinued": true }) } else { json!({}) })
    }

    fn is_debugging(&self) -> bool {
        self.launch.as_ref().is_none_or(|launch| launch.no_debug != Some(true))
    }

    /// The messages of a build, or any others that belong in the debug console.
    pub fn say(&mut self, text: &str) {
        if !text.is_empty() {
            self.client.event("output", json!({ "category": "console", "output": text }));
        }
    }

    pub fn refuse_launch(&mut self, refusal: Refusal) {
        self.launch = None;
        let request = self.unanswered.take().unwrap_or_default();
        self.client.respond(&request, Err(refusal));
    }

    /// `spellings` has each file's canonical path, with the one by which the client knows it.
    pub fn launched(&mut self, debugger: &mut Debugger, spellings: impl IntoIterator<Item = (PathBuf, PathBuf)>) {
        self.client.spellings.extend(spellings);
        let request = self.unanswered.take().unwrap_or_default();
        self.client.respond(&request, Ok(json!({})));
        if self.is_debugging() {
            self.registry.place_pending(&mut self.client, debugger);
        }
        if self.is_configured {
            self.start(debugger);
        }
    }

    fn start(&mut self, debugger: &mut Debugger) {
        let wants_stop =
            self.launch.as_ref().is_some_and(|launch| launch.stop_on_entry == Some(true) || launch.test.is_some());
        debugger.start(if wants_stop && self.is_debugging() { Motion::Enter } else { Motion::Continue });
        self.stage = Stage::Started;
        self.client.event("thread", json!({ "reason": "started", "threadId": THREAD }));
    }

    /// Lets the program run for a moment, if it is to.
    pub fn proceed(&mut self, debugger: &mut Debugger) -> Pace {
        let activity = debugger.proceed();
        self.slices = self.slices.wrapping_add(1);
        let is_busy = matches!(activity, Some(Activity::Running(Beat { is_polling: false, .. })));
        if !is_busy || self.slices.is_multiple_of(SLICES_BETWEEN_OUTPUTS) {
            self.printer.pass_on(debugger, &mut self.client);
        }
        match activity {
            None => Pace::Idle,
            Some(Activity::Running(_)) if is_busy => Pace::Busy,
            Some(Activity::Running(_)) => self.wait_for_input(Pace::Slow),
            Some(Activity::Waiting) => self.wait_for_input(Pace::Idle),
            Some(Activity::Stopped(Reason::Ended)) => Pace::Over,
            Some(Activity::Stopped(Reason::Fault(_))) if !self.is_debugging() => Pace::Over,
            Some(Activity::Stopped(reason)) => {
                self.has_hinted = false;
                self.client.event("stopped", stops::event(&reason));
                Pace::Idle
            }
        }
    }

    fn wait_for_input(&mut self, pace: Pace) -> Pace {
        if !std::mem::replace(&mut self.has_hinted, true) {
            self.say(INPUT_HINT);
        }
        pace
    }

    /// `status` is absent if the program was cut short. Says whether the client stays.
    pub fn conclude(&mut self, debugger: &mut Debugger, messages: &str, status: Option<u8>) -> bool {
        self.printer.pass_on(debugger, &mut self.client);
        self.printer.flush(&mut self.client);
        self.say(messages);
        self.stage = Stage::Ended;
        let request = self.unanswered.take();
        if let Some(request) = &request {
            self.client.respond(request, Ok(json!({})));
        }
        if let Some(status) = status {
            self.client.event("exited", json!({ "exitCode": status }));
        }
        self.client.event("terminated", json!({}));
        request.is_none_or(|request| request.command != "disconnect")
    }
}

fn stopped<'d, 'a>(debugger: &'d mut Debugger<'a>) -> Result<&'d mut Debugger<'a>, Refusal> {
    // The protocol has this word for it.
    if debugger.is_running() { Err("notStopped".into()) } else { Ok(debugger) }
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsFunctionBreakpoints": true,
        "supportsInstructionBreakpoints": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsDataBreakpoints": true,
        "supportsDataBreakpointBytes": true,
        "supportsBreakpointLocationsRequest": true,
        "supportsStepBack": true,
        "supportsSteppingGranularity": true,
        "supportsDelayedStackTraceLoading": true,
        "supportsEvaluateForHovers": true,
        "supportsSetVariable": true,
        "supportsSetExpression": true,
        "supportsReadMemoryRequest": true,
        "supportsWriteMemoryRequest": true,
        "supportsDisassembleRequest": true,
        "supportsExceptionInfoRequest": true,
        "supportsTerminateRequest": true,
    })
}
