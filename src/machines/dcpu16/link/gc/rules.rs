//! What a live block keeps. Every address here is of the layout with nothing removed.

use std::ops::Range;

use crate::link::Layout;
use crate::machines::dcpu16::asm::outline::Form;
use crate::machines::dcpu16::isa::{self, Code, Decoded, MEMORY_WORDS, Opcode};
use crate::machines::dcpu16::link::mentions::MentionFinder;
use crate::machines::dcpu16::link::sequence::{Role, Sequence, Use};
use crate::object::{Evaluator, ModuleId, Quantity};

pub struct Rules<'a, 's> {
    sequence: &'a Sequence<'a, 's>,
    layout: &'a Layout,
    evaluator: Evaluator<'a, 's>,
    finder: MentionFinder<'a, 's>,
    /// For each statement, whether execution may go on to the next.
    runs_on: Vec<bool>,
    /// Addresses rise from this statement on, which follows the last origin. Those before it all stay.
    after_origins: usize,
    highest_before_origin: Option<i64>,
}

impl<'a, 's> Rules<'a, 's> {
    pub fn new(sequence: &'a Sequence<'a, 's>, layout: &'a Layout) -> Self {
        let mut finder = MentionFinder::new(sequence);
        let runs_on = runs_on(sequence, &mut finder);
        let last_origin = sequence.statements.iter().rposition(|statement| matches!(statement.form, Form::Origin));
        let after_origins = last_origin.map_or(0, |origin| origin + 1);
        let highest_before_origin =
            sequence.statements[..last_origin.unwrap_or(0)].iter().map(|statement| statement.extent(layout).end).max();
        Self {
            sequence,
            layout,
            evaluator: sequence.linker.evaluator(),
            finder,
            runs_on,
            after_origins,
            highest_before_origin,
        }
    }

    /// Calls `keep` with each run of statements that the block needs.
    pub fn apply(&mut self, block: Range<usize>, mut keep: impl FnMut(Range<usize>)) {
        let sequence = self.sequence;
        if block.end < sequence.statements.len() && (self.runs_on[block.end - 1] || self.data_goes_on(block.end)) {
            keep(block.end..block.end + 1);
        }
        for position in block {
            let statement = &sequence.statements[position];
            if statement.instruction.is_some_and(computes_with_pc) {
                keep(self.whole_module(statement.at.module));
            }
            for value in sequence.uses(statement) {
                self.follow(position, value, &mut keep);
            }
        }
    }

    /// Whether the statement `next` is more of a table that the one before it starts.
    fn data_goes_on(&self, next: usize) -> bool {
        let last = &self.sequence.statements[next - 1];
        let next = &self.sequence.statements[next];
        matches!((last.form, next.form), (Form::Data, Form::Data | Form::TerminatedData))
            && self.sequence.section(last) == self.sequence.section(next)
    }

    fn whole_module(&self, module: ModuleId) -> Range<usize> {
        let statements = &self.sequence.statements;
        let start = statements.partition_point(|statement| statement.at.module < module);
        let end = statements.partition_point(|statement| statement.at.module <= module);
        start..end
    }

    /// Keeps what one value of the statement at `position` may lead to.
    fn follow(&mut self, position: usize, Use { role, word, .. }: Use, keep: &mut impl FnMut(Range<usize>)) {
        let statement = &self.sequence.statements[position];
        let mentions = self.finder.find(statement.at.module, word);
        if mentions.is_circular {
            // Its error must not turn into one about a label that was removed.
            return keep(0..self.sequence.statements.len());
        }
        let value = match word {
            Quantity::Known(value) => Some(value),
            Quantity::Later(expr) => self.layout.evaluate(&mut self.evaluator, statement.at.module, expr).ok(),
        };
        let mut keep_between = |one: usize, other: usize| keep(one.min(other)..one.max(other) + 1);
        if let Some([first, last]) = mentions.bounds {
            keep_between(first.position, last.position);
        }
        let Some(value) = value else { return };
        match (role, mentions.bounds) {
            (_, Some([first, _])) if mentions.balance == Some(1) => {
                keep_between(first.position, self.nearest(first.position, value));
            }
            (Role::Target | Role::InBrackets { has_register: false, .. }, None) => {
                if let Some(holder) = self.holder((value as u16).into()) {
                    keep_between(0, holder);
                }
            }
            _ => {}
        }
        match role {
            Role::StepForward => keep_between(position, self.landing(position, (value as i16).into())),
            Role::StepBack => keep_between(position, self.landing(position, -i64::from(value as i16))),
            _ => {}
        }
    }

    /// The statement that holds an address.
    fn holder(&self, address: i64) -> Option<usize> {
        let rising = &self.sequence.statements[self.after_origins..];
        let index = rising.partition_point(|statement| statement.extent(self.layout).end <= address);
        rising.get(index)?.extent(self.layout).contains(&address).then_some(self.after_origins + index)
    }

    /// The statement that holds an address which is counted `from` another. If none does, it is the first or the last.
    fn nearest(&self, from: usize, address: i64) -> usize {
        let statements = &self.sequence.statements;
        let is_below = address < statements[self.after_origins].extent(self.layout).start
            || (from < self.after_origins && Some(address) <= self.highest_before_origin);
        self.holder(address).unwrap_or(if is_below { 0 } else { statements.len() - 1 })
    }

    /// Where a relative jump ends. PC wraps, so a long way back is also a long way on.
    fn landing(&self, jump: usize, distance: i64) -> usize {
        let target = self.sequence.statements[jump].extent(self.layout).end.saturating_add(distance);
        let wrap = MEMORY_WORDS as i64;
        let mut aliases = [0, wrap, -wrap].into_iter().map(|turn| target.saturating_add(turn));
        aliases.find_map(|address| self.holder(address)).unwrap_or_else(|| self.nearest(jump, target))
    }
}

/// With PC as a value, a program may come to any word near by.
fn computes_with_pc(Decoded { opcode, b, a }: Decoded) -> bool {
    let is_step = matches!(opcode, isa::ADD | isa::SUB) && a.is_literal();
    a == Code::PC || (b == Some(Code::PC) && opcode != isa::SET && !is_step)
}

/// For each statement, whether execution may go on to the next.
/// Data counts as well, if it is jumped to or run into: it may be code in numbers, or a call's inline arguments.
fn runs_on(sequence: &Sequence, finder: &mut MentionFinder) -> Vec<bool> {
    let mut is_target = vec![false; sequence.statements.len()];
    for statement in &sequence.statements {
        for target in sequence.uses(statement).filter(|value| value.role == Role::Target) {
            if let Some((_, position)) = finder.find(statement.at.module, target.word).bare_label() {
                is_target[position] = true;
            }
        }
    }
    let mut runs_on = Vec::with_capacity(is_target.len());
    let mut is_reached = true;
    let mut is_conditional = false;
    for (statement, is_target) in sequence.statements.iter().zip(is_target) {
        is_reached = match statement.instruction {
            Some(Decoded { opcode: isa::SET, b: Some(Code::PC), .. } | Decoded { opcode: isa::RFI, .. }) => {
                is_conditional
            }
            Some(_) => true,
            None => is_reached || is_target,
        };
        is_conditional = statement.opcode().is_some_and(Opcode::is_test);
        runs_on.push(is_reached);
    }
    runs_on
}
