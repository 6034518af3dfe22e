//! A program under the debugger.

use self_cell::self_cell;
use serde::Deserialize;
use serde_json::{Value, json};

use super::inspection;
use super::keys::key_named;
use super::project::{Project, passing};
use crate::project::Purpose;
use crate::run::debug::{
    Activity, Beat, Debugger, Grain, Group, Motion, Reason, Request, Target, Terms, Workplace, wording,
};
use crate::run::{Clock, Plan, Run, Subject};
use crate::source::{Diagnostics, Sources};
use crate::target::system::{Event, Frames, Typing, Use};

/// What a debugger borrows.
struct Built {
    sources: Sources,
    plan: Plan,
    subject: Subject,
}

self_cell!(
    struct Loaded {
        owner: Built,
        #[not_covariant]
        dependent: Debugger,
    }
);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Command {
    Go(Move),
    /// Goes back to the last write to the data at a label.
    FindWriter(String),
    /// Gives the line that each has been put on.
    Breakpoints {
        file: String,
        lines: Vec<u32>,
    },
    Pause,
    Type(String),
    EndInput,
    Key {
        name: String,
        is_down: bool,
    },
    Mouse {
        x: u16,
        y: u16,
        buttons: u8,
    },
    Scroll(i8),
    /// With an expression for the view of memory.
    State(String),
    /// Tells of the last [pixels](Session::pixels).
    Display,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Move {
    Enter,
    Continue,
    In,
    Over,
    Out,
    Back,
}

/// One run. The page calls [`Self::proceed`] for as long as it is to go on.
pub struct Session {
    loaded: Loaded,
    /// Why it stands still.
    stop: Option<Reason>,
    display: Value,
}

impl Session {
    /// The calendar starts at `local_time`, in seconds since 1970, and follows the machine's own time.
    pub fn new(project: &Project, local_time: i64) -> Result<Self, String> {
        let sources = project.sources();
        let mut faults = Diagnostics::new(&sources);
        let plan = Plan::new(project.resolve(project.flags.clone(), Purpose::Run, &mut faults), &sources);
        let plan = passing(faults.report(plan), &faults)?;
        let (loaded, diagnostics) = plan.load(&sources);
        let (subject, _) = passing(loaded, &diagnostics)?;
        drop((faults, diagnostics));

        let arguments = Vec::from_iter(project.flags.words.iter().map(|word| word.as_bytes().to_vec()));
        let loaded = Loaded::try_new(Built { sources, plan, subject }, |Built { sources, plan, subject }| {
            let mut diagnostics = Diagnostics::with_levels(sources, &plan.request.levels);
            let run = Run::new(plan, subject, &arguments, true, &mut diagnostics);
            let run = passing(diagnostics.report(run), &diagnostics)?;
            let mut debugger = run.debug(Clock::Fixed(local_time), Workplace::scratch(sources), sources);
            debugger.echo(&diagnostics.to_text());
            Ok::<_, String>(debugger)
        })?;
        Ok(Self { loaded, stop: None, display: Value::Null })
    }

    /// Both the command and its answer are JSON.
    pub fn command(&mut self, command: &str) -> Result<String, String> {
        let answer = match serde_json::from_str(command).map_err(|error| error.to_string())? {
            Command::State(address) => self.state(&address),
            Command::Display => self.display.clone(),
            command => self.loaded.with_dependent_mut(|_, debugger| carry_out(command, debugger))?,
        };
        Ok(answer.to_string())
    }

    fn state(&self, address: &str) -> Value {
        self.loaded.with_dependent(|_, debugger| {
            let mut state = inspection::describe(debugger.view(), address);
            let (stop, message) = match self.stop.as_ref().filter(|_| !debugger.is_running()) {
                None => (None, String::new()),
                Some(Reason::Fault(fault)) => (Some("fault"), wording(fault)),
                Some(Reason::Ended) => (Some("ended"), debugger.status().to_string()),
                Some(Reason::StartOfHistory) => (Some("start"), String::new()),
                Some(_) => (Some("paused"), String::new()),
            };
            state["stop"] = stop.into();
            state["message"] = message.into();
            state
        })
    }

    /// Does a moment's work, and says what the page is to do next.
    pub fn proceed(&mut self) -> &'static str {
        self.loaded.with_dependent_mut(|_, debugger| {
            let activity = debugger.proceed();
            let has_screen = debugger.view().system.uses_screen();
            match activity {
                Some(Activity::Running(Beat { ends_frame: true, .. })) if has_screen => "frame",
                Some(Activity::Running(Beat { is_polling: true, .. })) if !has_screen => "polling",
                Some(Activity::Running(_)) => "running",
                Some(Activity::Waiting) => "waiting",
                Some(Activity::Stopped(reason)) => {
                    self.stop = Some(reason);
                    "stopped"
                }
                None => "stopped",
            }
        })
    }

    /// What has been printed since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        let output = self.loaded.with_dependent_mut(|_, debugger| debugger.take_output());
        output.into_iter().flat_map(|(_, bytes)| bytes).collect()
    }

    /// Red, green, blue and alpha for each. Nothing if the program has not used a screen.
    pub fn pixels(&mut self) -> Option<Vec<u8>> {
        let (screen, properties) = self.loaded.with_dependent(|_, debugger| {
            let system = debugger.view().system;
            Some((system.uses_screen().then(|| system.screen())??, system.properties()))
        })?;
        let seconds = match properties.frames {
            Frames::Cycles(cycles) => cycles as f64 / properties.cycles_per_second as f64,
            _ => 1.0 / 60.0,
        };
        let picture = screen.picture;
        self.display = json!({ "width": picture.width, "height": picture.height, "border": screen.border, "secondsPerFrame": seconds });
        Some(
            Vec::from_iter(picture.pixels.iter().map(|&[red, green, blue]| [red, green, blue, u8::MAX]))
                .into_flattened(),
        )
    }
}

fn carry_out(command: Command, debugger: &mut Debugger) -> Result<Value, String> {
    let request = |target| Request { id: 0, target, terms: Terms::default() };
    match command {
        Command::Go(motion) => {
            debugger.set_breakpoints(&Group::Data, Vec::new());
            debugger.start(motion.into());
        }
        Command::FindWriter(label) => {
            let (start, units) = debugger.view().extent(&label)?;
            debugger.set_breakpoints(&Group::Data, vec![request(Target::Data(start..start + units, Use::Write))]);
            debugger.start(Motion::Reverse);
        }
        Command::Breakpoints { file, lines } => {
            let requests = lines.into_iter().map(Target::Line).map(request).collect();
            let placed = debugger.set_breakpoints(&Group::File(file.into()), requests).into_iter();
            return Ok(placed.map(|placed| Some(placed.ok()?.line?.1)).collect());
        }
        Command::Pause => debugger.pause(),
        Command::Type(line) => {
            if debugger.view().system.typing() == Typing::Lines {
                debugger.echo(&format!("{line}\n"));
            }
            debugger.type_line(&line);
        }
        Command::EndInput => debugger.end_input(),
        Command::Key { name, is_down } => {
            let event = if is_down { Event::Press } else { Event::Release };
            key_named(&name).into_iter().for_each(|key| debugger.handle(event(key)));
        }
        Command::Mouse { x, y, buttons } => debugger.handle(Event::Mouse { x, y, buttons }),
        Command::Scroll(distance) => debugger.handle(Event::Scroll(distance)),
        Command::State(_) | Command::Display => unreachable!("the session answers those"),
    }
    Ok(Value::Null)
}

impl From<Move> for Motion {
    fn from(motion: Move) -> Self {
        match motion {
            Move::Enter => Self::Enter,
            Move::Continue => Self::Continue,
            Move::In => Self::In(Grain::Line),
            Move::Over => Self::Over(Grain::Line),
            Move::Out => Self::Out,
            Move::Back => Self::Back(Grain::Line),
        }
    }
}
