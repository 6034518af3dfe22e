//! The call stack.

use super::{Location, View};
use crate::object::Address;
use crate::run::debug::lines::INNERMOST;
use crate::run::source_map::Label;
use crate::source::escaped;
use crate::target::system::{Frame, mark};

pub struct StackFrame<'a> {
    /// The routine's label. Inside a macro, the macro's name follows.
    pub name: String,
    pub address: Address,
    pub location: Option<Location<'a>>,
}

/// A routine that is under way.
struct Activation {
    /// Where it was entered, if that is known.
    routine: Option<u32>,
    /// The instruction that it is at.
    cell: u32,
    statement: Option<usize>,
    level: usize,
}

impl<'a> View<'a> {
    /// The innermost first.
    pub fn call_stack(&self) -> impl Iterator<Item = StackFrame<'a>> {
        let tracker = self.system.tracker();
        let mut calls = tracker.frames().get(self.own_calls..).unwrap_or_default();
        let cell = self.current_cell();
        // The last instruction was a call, and what it called has not run.
        if !self.is_at_instruction && calls.last().is_some_and(|call| Some(call.caller) == cell) {
            calls = &calls[..calls.len() - 1];
        }
        let outermost = tracker.vector().or(self.entry);
        let routine_of = move |open: usize| open.checked_sub(1).map_or(outermost, |index| Some(calls[index].routine));
        let innermost = cell.map(|cell| Activation {
            routine: routine_of(calls.len()),
            cell,
            statement: self.lines.map.site_at(cell, self.system).map(|site| site.statement),
            level: self.level,
        });
        let view = *self;
        // The linker's start-up code is of no interest.
        let is_hidden = |(_, call): &(usize, &Frame)| !view.lines.files.is_empty() && !view.has_lines(call.caller);
        let hidden = calls.iter().enumerate().take_while(is_hidden).count();
        let callers = calls.iter().enumerate().skip(hidden).rev().map(move |(index, call)| Activation {
            routine: routine_of(index),
            cell: call.caller,
            statement: view.statement_of_call(call),
            level: INNERMOST,
        });
        innermost.into_iter().chain(callers).flat_map(move |activation| view.frames_of(&activation))
    }

    fn has_lines(&self, cell: u32) -> bool {
        self.lines.map.site_at(cell, self.system).is_some_and(|site| !self.lines.levels(site.statement).is_empty())
    }

    /// After a fault or an end, that is the last instruction which has source.
    fn current_cell(&self) -> Option<u32> {
        let tracker = self.system.tracker();
        let next = self.system.cell_of(self.system.program_counter());
        if self.is_at_instruction {
            return next;
        }
        let outside = tracker.current_outside();
        let has_source = |&cell: &u32| self.lines.map.site_at(cell, self.system).is_some();
        let waiting = next.filter(|&cell| tracker.marks(cell) & mark::TRAP != 0);
        outside.filter(has_source).or(tracker.last_in_program()).or(outside).or(waiting).or(next)
    }

    /// The caller's overlay may have made way for the callee's, so memory cannot tell which it is.
    fn statement_of_call(&self, call: &Frame) -> Option<usize> {
        let map = self.lines.map;
        let address = self.system.address_of(call.caller);
        let routine = self.system.address_of(call.routine);
        let calls_routine = |&statement: &usize| {
            let instruction = self.decoder.decode(&map.statements[statement].bytes, address.0);
            instruction.is_some_and(|call| call.references.iter().flatten().any(|target| target.address() == routine.0))
        };
        let in_memory = map.site_at(call.caller, self.system).map(|site| site.statement);
        let starting = map.sites_at(address).filter(|site| site.start == address).map(|site| site.statement);
        in_memory.into_iter().chain(starting).find(calls_routine).or(in_memory)
    }

    /// One for each macro that it is in, and then its own.
    fn frames_of(&self, activation: &Activation) -> Vec<StackFrame<'a>> {
        let address = self.system.address_of(activation.cell);
        let routine = self.routine_name(activation);
        let levels = activation.statement.map_or(&[][..], |statement| self.lines.levels(statement));
        if levels.is_empty() {
            return vec![StackFrame { name: routine, address, location: None }];
        }
        let frame = |index: usize| {
            let name = match index.checked_sub(1).map(|outer| self.lines.sources.spelling(levels[outer].span)) {
                Some(called) => format!("{routine}, in the macro {}", escaped(called)),
                None => routine.clone(),
            };
            StackFrame { name, address, location: Some(self.location(levels[index])) }
        };
        (0..=activation.level.min(levels.len() - 1)).rev().map(frame).collect()
    }

    /// The label at which it was entered. An entry through a stub of the linker's has none of the user's, and then the
    /// nearest label stands in.
    fn routine_name(&self, activation: &Activation) -> String {
        let map = self.lines.map;
        let address = self.system.address_of(activation.cell);
        let section = activation.statement.map(|statement| map.statements[statement].section);
        let is_own = |label: &&Label| section.is_none() || label.section.is_none() || label.section == section;
        let has_own_lines = activation.statement.is_some_and(|statement| !self.lines.levels(statement).is_empty());
        let entered = activation.routine.filter(|&routine| !has_own_lines || self.has_lines(routine));
        let at_entry = entered.map_or(&[][..], |routine| map.labels_at(self.system.address_of(routine)));
        let best = |labels: &'a [Label]| labels.iter().min_by_key(|label| (!is_own(label), label.is_local));
        let nearest = || {
            let below = map.labels_to(address).iter().rev().filter(is_own).find(|label| !label.is_local)?;
            best(map.labels_at(below.address)).filter(|_| has_own_lines)
        };
        match best(at_entry).or_else(nearest) {
            Some(label) => escaped(&label.name).into_owned(),
            None => entered.map_or(address, |routine| self.system.address_of(routine)).to_string(),
        }
    }
}
