//! The console of a running program: standard input and output, and the live screen where those are a terminal.

mod keys;
mod pipe;
mod view;

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{process, thread};

use self::keys::{Keyboard, Typed};
use self::pipe::Pipe;
use self::view::View;
use crate::run::Console;
use crate::source::{Diagnostic, Place, Result};
use crate::target::system::{Event, Input, Screen, Typing};

const OUTPUT_BUFFER: usize = 1 << 14;
/// Of what a program prints while its screen is shown, so many of the last bytes are printed afterwards.
const MOST_HELD: usize = 1 << 20;
/// A program that is further behind real time than this does not hurry to catch up.
const LONGEST_LAG: Duration = Duration::from_millis(100);
const NAP: Duration = Duration::from_millis(10);

static IS_RUNNING: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    output: Vec<u8>,
    /// The first error of standard output.
    outcome: io::Result<()>,
    /// The last byte that was printed, if any.
    last_printed: Option<u8>,
    /// Bytes that have come, and that the program has not taken.
    input: VecDeque<u8>,
    has_input_ended: bool,
    typing: Typing,
    /// These three start when they are first needed.
    pipe: Option<Pipe>,
    keyboard: Option<Keyboard>,
    view: Option<View>,
    is_live: bool,
    is_typed: bool,
    /// What is printed while the screen is shown, and whether each byte is for standard error.
    held: VecDeque<(u8, bool)>,
    /// When the last frame was due.
    due: Instant,
}

impl Terminal {
    pub fn can_show_screen() -> bool {
        io::stdout().is_terminal()
    }

    /// `typing` holds until a screen is shown.
    pub fn new(typing: Typing) -> Self {
        static HANDLER: Once = Once::new();
        // The first Ctrl-C lets a run write its reports. A second, or one between two runs, ends the process.
        HANDLER.call_once(|| {
            _ = ctrlc::set_handler(|| {
                if !IS_RUNNING.load(Ordering::SeqCst) || IS_INTERRUPTED.swap(true, Ordering::SeqCst) {
                    process::exit(130);
                }
            });
        });
        IS_INTERRUPTED.store(false, Ordering::SeqCst);
        IS_RUNNING.store(true, Ordering::SeqCst);
        Self {
            output: Vec::new(),
            outcome: Ok(()),
            last_printed: None,
            input: VecDeque::new(),
            has_input_ended: false,
            typing,
            pipe: None,
            keyboard: None,
            view: None,
            is_live: Self::can_show_screen(),
            is_typed: io::stdin().is_terminal(),
            held: VecDeque::new(),
            due: Instant::now(),
        }
    }

    /// Leaves the terminal as it was found.
    pub fn close(mut self) -> Result<()> {
        self.flush();
        self.view = None;
        self.keyboard = None;
        for (byte, is_error) in std::mem::take(&mut self.held) {
            if is_error { self.print_error(byte) } else { self.print(byte) }
        }
        self.flush();
        // A message or the prompt should start on a line of its own.
        if self.is_live && io::stderr().is_terminal() && self.last_printed.is_some_and(|byte| byte != b'\n') {
            _ = io::stderr().write_all(b"\n");
        }
        IS_RUNNING.store(false, Ordering::SeqCst);
        match self.outcome {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Diagnostic::error(Place::Nowhere, format!("cannot write to standard output: {error}")))
            }
            _ => Ok(()),
        }
    }

    fn flush(&mut self) {
        if self.outcome.is_ok() && !self.output.is_empty() {
            let mut stdout = io::stdout();
            self.outcome = stdout.write_all(&self.output).and_then(|()| stdout.flush());
        }
        self.last_printed = self.output.last().copied().or(self.last_printed);
        self.output.clear();
    }

    fn hold(&mut self, byte: u8, is_error: bool) {
        if self.held.len() == MOST_HELD {
            self.held.pop_front();
        }
        self.held.push_back((byte, is_error));
    }

    /// Reads the keys that have been pressed. Gives those that belong to a screen.
    fn read_keys(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        let Some(keyboard) = &mut self.keyboard else { return events };
        for typed in keyboard.read(self.view.as_ref()) {
            match typed {
                Typed::Interrupt => IS_INTERRUPTED.store(true, Ordering::SeqCst),
                Typed::EndOfInput => self.has_input_ended = true,
                Typed::Byte(b'\n') if let Typing::Keys { enter } = self.typing => self.input.push_back(enter),
                Typed::Byte(byte) => self.input.push_back(byte),
                Typed::Event(event) => events.push(event),
            }
        }
        events
    }

    fn fetch_input(&mut self) {
        self.flush();
        if self.is_typed && (self.keyboard.is_some() || self.typing != Typing::Lines) {
            // The keys themselves are read at each check-in, since a program may poll millions of times a second.
            self.keyboard.get_or_insert_with(Keyboard::new);
            return;
        }
        let pipe = self.pipe.get_or_insert_with(Pipe::new);
        // A program does not wait for a person, who may never type.
        match pipe.read(|| self.is_typed || IS_INTERRUPTED.load(Ordering::SeqCst)) {
            Some(bytes) => self.input.extend(bytes),
            None => self.has_input_ended = true,
        }
    }
}

impl Console for Terminal {
    fn print(&mut self, byte: u8) {
        if self.view.is_some() {
            return self.hold(byte, false);
        }
        // A terminal that hands over single keys no longer starts a new line at the left.
        if byte == b'\n' && self.is_live && self.keyboard.is_some() {
            self.output.push(b'\r');
        }
        self.output.push(byte);
        if self.output.len() >= OUTPUT_BUFFER {
            self.flush();
        }
    }

    fn print_error(&mut self, byte: u8) {
        if self.view.is_some() {
            return self.hold(byte, true);
        }
        self.flush();
        _ = io::stderr().write_all(&[byte]);
    }

    fn peek_input(&mut self) -> Input {
        if self.input.is_empty() && !self.has_input_ended {
            self.fetch_input();
        }
        match self.input.front() {
            Some(&byte) => Input::Byte(byte),
            None if self.has_input_ended => Input::Ended,
            None => Input::NotYet,
        }
    }

    fn advance(&mut self) {
        self.input.pop_front();
    }

    fn is_typed(&self) -> bool {
        self.is_typed
    }

    fn is_live(&self) -> bool {
        self.is_live
    }

    fn check_in(&mut self) -> bool {
        self.flush();
        if self.view.is_none() {
            self.read_keys();
        }
        // A reader that has gone away has seen all that it wants.
        !IS_INTERRUPTED.load(Ordering::SeqCst) && self.outcome.is_ok()
    }

    fn wait(&mut self) {
        self.flush();
        thread::sleep(NAP);
    }

    fn show(&mut self, screen: &Screen, elapsed: Duration) -> Vec<Event> {
        self.flush();
        if self.is_typed {
            self.keyboard.get_or_insert_with(Keyboard::new);
        }
        let drawn = self.view.get_or_insert_with(|| View::new(self.is_typed)).draw(screen);
        if self.outcome.is_ok() {
            self.outcome = drawn;
        }
        let now = Instant::now();
        self.due = (self.due + elapsed).max(now.checked_sub(LONGEST_LAG).unwrap_or(now));
        thread::sleep(self.due.saturating_duration_since(now));
        self.read_keys()
    }
}
