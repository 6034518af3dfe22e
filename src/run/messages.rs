//! Faults and warnings, at their source lines and with the calls that led there.

use super::engine::End;
use super::source_map::SourceMap;
use crate::source::{Diagnostic, Place, Span, counted};
use crate::target::system::{Fault, Finding, Frame, System, checks};

const CALLS_SHOWN: usize = 12;

/// Words what a system has found.
pub struct Narrator<'a> {
    pub map: &'a SourceMap,
    pub system: &'a dyn System,
    /// So many of the outermost calls are a test's own, and stand in no source.
    pub own_calls: usize,
}

impl Narrator<'_> {
    /// The error for a run that has gone wrong.
    pub fn failure(&self, end: &End) -> Option<Diagnostic> {
        let (message, help) = match end {
            End::Status(_) | End::Reached | End::Interrupted => return None,
            End::CycleLimit(most) => {
                (format!("cycle limit: the run takes more than {}", counted(*most, "cycle")), None)
            }
            End::Fault(Fault::IllegalInstruction(what)) => (format!("illegal instruction: {what}"), None),
            End::Fault(Fault::UnsupportedCall { what, help }) => (format!("unsupported call: {what}"), *help),
            End::Fault(Fault::RunsOff(address)) => (
                format!("the CPU runs off the program, to {address}, which nothing loaded or wrote"),
                Some("this is the last line that ran; a program ends with a halt, a return or a jump to itself"),
            ),
        };
        let tracker = self.system.tracker();
        let cell = tracker.current_outside().or(tracker.last_in_program());
        let error = match (self.last_line(), cell) {
            (Some(span), Some(cell)) if self.span_at(cell).is_none() => {
                let message = format!("{message}, at {}", self.system.address_of(cell));
                Diagnostic::error(span, message).help("that address has no source, and this is the last line that ran")
            }
            (Some(span), _) => Diagnostic::error(span, message),
            (None, Some(cell)) => {
                let help = format!("the last instruction is at {}", self.place_of(cell));
                Diagnostic::error(Place::Nowhere, message).help(help)
            }
            (None, None) => Diagnostic::error(Place::Nowhere, message),
        };
        let help =
            help.filter(|_| self.last_line().is_some() || matches!(end, End::Fault(Fault::UnsupportedCall { .. })));
        Some(self.with_calls(error.maybe_help(help.map(String::from)), self.open_calls()))
    }

    /// The last source line that has run.
    pub fn last_line(&self) -> Option<Span> {
        let tracker = self.system.tracker();
        let outside = tracker.current_outside().and_then(|cell| self.span_at(cell));
        outside.or_else(|| self.span_at(tracker.last_in_program()?))
    }

    /// Nothing if the finding means nothing without a source.
    pub fn warning(&self, finding: &Finding) -> Option<Diagnostic> {
        let &Finding { check, at, other, ref frames } = finding;
        let other_place = || other.map(|cell| self.system.address_of(cell).to_string()).unwrap_or_default();
        // The note is for the other place, if that has source.
        let (message, note) = if *check == checks::RUNS_DATA {
            let note = "it comes from this instruction; is a return or a jump missing?";
            ("the CPU runs on into this data".to_owned(), Some(note))
        } else if *check == checks::READS_UNSET {
            (format!("this reads {}, which nothing has loaded or written", other_place()), None)
        } else if *check == checks::WRITES_ROM {
            (format!("this writes to {}, which is ROM and does not change", other_place()), Some("it holds this"))
        } else if *check == checks::STACK_UNDERFLOW {
            ("this takes more from a stack than it holds".to_owned(), None)
        } else if *check == checks::STACK_OVERFLOW && other.is_none() {
            ("a stack is full, and wraps round".to_owned(), None)
        } else if *check == checks::STACK_OVERFLOW {
            (format!("this push overwrites the code at {}", other_place()), Some("this is the code"))
        } else if *check == checks::UNBALANCED_RETURN && self.map.has_source() {
            ("this returns to a value that was pushed, and no code is there".to_owned(), Some("this push has no pop"))
        } else {
            return None;
        };
        let mut warning = match self.span_at(at) {
            Some(span) => Diagnostic::named(check, span, message),
            None => Diagnostic::named(check, Place::Nowhere, format!("at {}: {message}", self.place_of(at))),
        };
        if let Some(note) = note
            && let Some(span) = other.and_then(|cell| self.span_at(cell))
        {
            warning = warning.note(span, note);
        }
        Some(self.with_calls(warning, frames))
    }

    fn span_at(&self, cell: u32) -> Option<Span> {
        self.map.statement_at(cell, self.system).map(|statement| statement.span)
    }

    /// An address, with its nearest label if there is one.
    fn place_of(&self, cell: u32) -> String {
        let address = self.system.address_of(cell);
        match self.map.describe(address) {
            label if label == address.to_string() => label,
            label => format!("{address} ({label})"),
        }
    }

    /// A routine may have popped its return address, which leaves a frame that is deeper than the stack.
    pub fn open_calls(&self) -> &[Frame] {
        let frames = self.system.tracker().frames();
        if self.system.properties().return_places > 1 {
            return frames;
        }
        let depth = self.system.stack_depth();
        &frames[..frames.partition_point(|frame| frame.depth <= depth)]
    }

    /// Adds a note for each call, the innermost first. A routine that calls itself gets one.
    fn with_calls(&self, mut message: Diagnostic, frames: &[Frame]) -> Diagnostic {
        let frames = frames.get(self.own_calls..).unwrap_or_default();
        let repeats = frames.chunk_by(|outer, inner| (outer.caller, outer.routine) == (inner.caller, inner.routine));
        let mut without_source = Vec::new();
        for calls in repeats.rev().take(CALLS_SHOWN) {
            let routine = self.map.name_of(self.system.address_of(calls[0].routine));
            let times = if calls.len() > 1 { format!(", {} times over", calls.len()) } else { String::new() };
            match self.span_at(calls[0].caller) {
                Some(span) => message = message.note(span, format!("in `{routine}`, called here{times}")),
                None => {
                    without_source.push(format!("in `{routine}`, called at {}{times}", self.place_of(calls[0].caller)))
                }
            }
        }
        if self.map.has_source() || without_source.is_empty() {
            return message;
        }
        let help = Vec::from_iter(message.help.iter().cloned().chain(without_source)).join("; ");
        message.help(help)
    }
}
