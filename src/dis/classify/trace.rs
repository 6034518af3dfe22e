//! Following control from the entries.

use super::strings::Proof;
use super::{Classification, mark};
use crate::analysis::{Flow, Habit, Instruction, Reference, StackUse};

/// So many instructions are looked at, to see whether a call comes back.
const LOOK_AHEAD: usize = 6;

impl Classification<'_> {
    pub(super) fn trace(&mut self) {
        self.image.vectors.iter().for_each(|&vector| self.set(vector, mark::INVITED));
        // With each address, whether the instruction there may be skipped.
        let mut waiting = Vec::from_iter(self.image.entries.iter().map(|&entry| (entry, false)));
        while let Some((at, may_be_skipped)) = waiting.pop() {
            let Some(instruction) = self.decode_unless_data(at) else { continue };
            let next = at + instruction.size as i64;
            if may_be_skipped {
                waiting.push((next, false));
            }
            // A routine may print the string that follows its call, and return after that.
            if self.has(at, mark::REACHED)
                || (!instruction.stops() && self.starts_a_string(at..self.end(), Proof::BeyondDoubt))
            {
                continue;
            }
            self.take_as_reached(at, &instruction);
            waiting.extend(self.targets(&instruction).map(|target| (target, false)));
            match instruction.flow {
                Flow::Skip if instruction.stops() => waiting.push((next + 1, false)),
                _ if instruction.stops() => {}
                Flow::Call | Flow::CallWithArguments | Flow::Wait if !self.comes_back(&instruction, next) => {
                    self.set(next, mark::INVITED);
                }
                _ => waiting.push((next, instruction.may_skip())),
            }
        }
    }

    pub(super) fn take_as_reached(&mut self, at: i64, instruction: &Instruction) {
        self.set(at, mark::REACHED);
        self.set_all(at..at + instruction.size as i64, mark::RUN);
        self.note_operands(instruction);
        self.computes_jumps |= instruction.goes_elsewhere() && instruction.target().is_none();
        let addresses = instruction.references.into_iter().flatten().map(Reference::address);
        let outside = Vec::from_iter(addresses.filter(|&address| !self.holds(address)));
        self.outside.extend(outside);
    }

    pub(super) fn note_operands(&mut self, instruction: &Instruction) {
        for reference in instruction.references.into_iter().flatten() {
            match reference {
                Reference::Code(_) => {}
                Reference::Data(address) => self.set(address, mark::ACCESSED),
                Reference::Word(address) => self.set(address, mark::MENTIONED),
            }
        }
    }

    /// The code that an instruction names. A jump through a word of memory goes where that word points at first.
    pub(super) fn targets(&self, instruction: &Instruction) -> impl Iterator<Item = i64> + use<> {
        let jumps = instruction.goes_elsewhere();
        let target = |reference| match reference {
            Reference::Code(target) => Some(target),
            Reference::Data(address) if jumps => self.pointer(address..self.end()).map(|pointer| pointer.target),
            _ => None,
        };
        instruction.references.map(|reference| target(reference?)).into_iter().flatten()
    }

    /// Otherwise data may follow the call: its routine takes the return address, or what follows is odd.
    fn comes_back(&self, call: &Instruction, next: i64) -> bool {
        let takes_return_address = |routine| {
            let mut stack_uses = self.straight_run(routine).map_while(|found| Some(found?.stack));
            let first = stack_uses.find(|&stack_use| stack_use != StackUse::NONE);
            matches!(first, Some(StackUse::Exchanges | StackUse::Grows(..0)))
        };
        let is_usual = |found: Option<Instruction>| found.is_some_and(|instruction| instruction.habit != Habit::Odd);
        call.is_conditional
            || (call.flow == Flow::Call
                && !self.targets(call).any(takes_return_address)
                && self.straight_run(next).all(is_usual))
    }

    /// The first few instructions from `start`, up to one that goes elsewhere. `None` is bytes that are no instruction.
    fn straight_run(&self, start: i64) -> impl Iterator<Item = Option<Instruction>> {
        let first = (start, self.decode_unless_data(start));
        let run = std::iter::successors(Some(first), |&(at, found)| {
            let next = at + found.filter(|instruction| instruction.flow == Flow::Next)?.size as i64;
            (next < self.end()).then(|| (next, self.decode_unless_data(next)))
        });
        run.take(LOOK_AHEAD).map(|(_, found)| found)
    }
}
