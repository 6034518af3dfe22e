//! One run of a test: from the loaded program to the end of its call, and what is then expected.
//!
//! A routine is called with a return address at which no code lies. That cell is marked as a stop, so the run ends
//! when the routine returns, whichever way it does that.

use fastrand::Rng;

use super::expectation::located;
use super::sandbox::Sandbox;
use super::test::{Placed, Test, USUAL_MAX_CYCLES};
use crate::object::Address;
use crate::run::engine::{Bounds, End, run_unattended};
use crate::run::expression::{Outcome, State, cell_at, fitted};
use crate::run::messages::Narrator;
use crate::run::subject::Subject;
use crate::source::{Diagnostic, Result};
use crate::target::system::{Properties, Role, System, mark};

/// What is the same in every run of a test.
pub struct Stage<'a> {
    pub test: &'a Test,
    pub subject: &'a Subject,
    properties: Properties,
    return_to: Address,
    /// The registers that get junk, with their masks.
    junked: Vec<(usize, u32)>,
    seed: u64,
}

/// The buffers of a run, which the next can use again.
#[derive(Default)]
pub struct Trial {
    pub variables: Vec<i64>,
    olds: Vec<Outcome>,
    /// The count of cycles at the start of the call.
    pub start: u64,
}

/// One run of a test, as a debugger keeps it.
pub struct Case<'a> {
    pub stage: Stage<'a>,
    pub trial: Trial,
    /// As `old(...)` sees it.
    pub before: Box<dyn System>,
}

impl<'a> Stage<'a> {
    /// Puts the stubs in a freshly loaded system.
    pub fn new(test: &'a Test, subject: &'a Subject, seed: u64, system: &mut dyn System) -> Result<Self> {
        for stub in &test.stubs {
            let (_, cell) = stub.routine(&State::of(system))?;
            system.tracker_mut().add_marks([cell], mark::STUB);
        }
        let properties = system.properties();
        let registers = properties.registers.iter().enumerate();
        let junked = registers.filter(|(_, register)| register.role == Role::General && !system.reserves(register));
        let junked = junked.map(|(index, register)| (index, register.mask())).collect();
        let return_to = system.address_of(return_cell(system, properties.return_places));
        Ok(Self { test, subject, properties, return_to, junked, seed })
    }

    /// Calls the test's setup. A register that this changes is left as it is from then on.
    pub fn set_up(&mut self, system: &mut dyn System, world: &mut Sandbox) -> Result<()> {
        if self.test.call.is_some() || !self.test.setup.is_empty() {
            let first = system.cell_of(self.return_to).expect("it is a cell's address");
            system.tracker_mut().add_marks(first..first + self.properties.return_places, mark::STOP);
        }
        if self.test.setup.is_empty() {
            return Ok(());
        }
        let entry = system.program_counter();
        if self.test.call.is_some() {
            self.fill_with_junk(system, &mut self.random(u64::MAX), 0);
        }
        let before = system.register_values();
        for routine in &self.test.setup {
            self.call(routine, &[], system)?;
            let most_cycles = self.test.max_cycles.value.max(USUAL_MAX_CYCLES);
            let bounds = Bounds::new(system, Some(most_cycles), None);
            let end = run_unattended(system, world, bounds);
            if let Some(error) = self.narrator(system).failure(&end) {
                return Err(error.note(routine.span, "in this setup"));
            }
            // A plain end is no failure: Uxn's reset vector makes a good setup.
            if let End::Status(status @ 1..) = end {
                return Err(Diagnostic::error(routine.span, format!("this setup ends with the status {status}")));
            }
        }
        self.junked.retain(|&(index, _)| system.register(index) == before[index]);
        if self.test.call.is_none() {
            system.call(entry, self.return_to);
        }
        Ok(())
    }

    /// Each run has its own, so that no result depends on which runs came before.
    fn random(&self, run: u64) -> Rng {
        Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ run.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// No byte of it is zero. `sure_bits` are set too, so that the first run has a carry.
    fn fill_with_junk(&self, system: &mut dyn System, random: &mut Rng, sure_bits: u32) {
        for &(index, mask) in &self.junked {
            let junk = u32::from_le_bytes(random.u32(..).to_le_bytes().map(|byte| byte.max(1)));
            system.set_register(index, (junk | sure_bits) & mask);
        }
    }

    fn call(&self, routine: &Placed, variables: &[i64], system: &mut dyn System) -> Result<()> {
        let (address, cell) = routine.routine(&State { variables, ..State::of(system) })?;
        system.call(address, self.return_to);
        let depth = system.stack_depth();
        let tracker = system.tracker_mut();
        tracker.forget_calls();
        if self.has_own_frame() {
            tracker.call::<true>(cell, depth);
        }
        Ok(())
    }

    /// On a machine with a stack of calls, a frame for the test's own lets an unbalanced return be noticed.
    fn has_own_frame(&self) -> bool {
        self.properties.return_places == 1
    }

    pub fn narrator<'n>(&'n self, system: &'n dyn System) -> Narrator<'n> {
        Narrator {
            map: &self.subject.map,
            system,
            own_calls: usize::from(self.has_own_frame() && self.test.call.is_some()),
        }
    }

    /// Gives the system the values of one run, and leaves it at the first instruction.
    pub fn prepare(&self, run: u64, trial: &mut Trial, system: &mut dyn System) -> Result<()> {
        self.set_values(run, trial, system)?;
        self.enter(trial, system)
    }

    /// Leaves the system as `old(...)` sees it.
    pub fn set_values(&self, run: u64, trial: &mut Trial, system: &mut dyn System) -> Result<()> {
        let test = self.test;
        let mut random = self.random(run);
        test.combinations.fill(run, &mut random, &mut trial.variables);
        let variables = &trial.variables[..];
        let value_of = |placed: &Placed, system: &dyn System| placed.value(&State { variables, ..State::of(system) });
        if test.call.is_some() {
            self.fill_with_junk(system, &mut random, (run == 0).into());
        }
        for (target, value) in &test.set {
            located(target.expression.set(value_of(value, system)?, variables, system), value.span)?;
        }
        for block in &test.memory {
            let start = value_of(&block.address, system)?;
            for (offset, value) in block.data.iter().enumerate() {
                let unit = located(fitted(value_of(value, system)?, self.properties.unit_bits()), value.span)?;
                system.poke(located(cell_at(start, offset, system), block.address.span)?, unit as u16);
            }
        }
        for value in &test.stack {
            system.push(located(fitted(value_of(value, system)?, self.properties.push_bits), value.span)?);
        }
        trial.start = system.tracker().cycles;
        let before = State { variables, start: trial.start, ..State::of(system) };
        trial.olds.clear();
        trial.olds.extend(test.olds.iter().map(|old| old.value(&before)));
        Ok(())
    }

    pub fn enter(&self, trial: &Trial, system: &mut dyn System) -> Result<()> {
        self.test.call.iter().try_for_each(|routine| self.call(routine, &trial.variables, system))
    }

    pub fn bounds(&self, system: &dyn System) -> Bounds {
        let frames = self.subject.settings.frames.filter(|_| self.test.call.is_none());
        Bounds::new(system, Some(self.test.max_cycles.value), frames)
    }

    /// Runs a system that is prepared. Gives the cycles, or else what is wrong.
    pub fn run(&self, trial: &Trial, system: &mut dyn System, world: &mut Sandbox) -> Result<u64, Vec<Diagnostic>> {
        let bounds = self.bounds(system);
        let end = run_unattended(system, world, bounds);
        world.output.extend(system.parting_text());
        self.judge(&end, trial, system, &world.output)
    }

    /// The same for a run that is over, and has printed `output`.
    pub fn judge(&self, end: &End, trial: &Trial, system: &dyn System, output: &[u8]) -> Result<u64, Vec<Diagnostic>> {
        let test = self.test;
        let (status, skipped) = match *end {
            End::Reached => (0, (system.program_counter().0 - self.return_to.0) as u32),
            End::Status(status) if test.call.is_none() || test.status.span.is_some() => (status, 0),
            _ => return Err(vec![self.failure(end, system)]),
        };
        let state = State { system, variables: &trial.variables, olds: &trial.olds, start: trial.start, skipped };
        let mut errors = Vec::new();
        if status != test.status.value {
            let message = format!("the status is {status}, and not {}", test.status.value);
            errors.push(Diagnostic::error(test.status.span.unwrap_or(test.span), message));
        }
        for (expectation, span) in &test.expectations {
            if let Err(error) = expectation.check(*span, &state, output) {
                errors.push(error);
            }
        }
        if errors.is_empty() {
            return Ok(system.tracker().cycles - trial.start);
        }
        Err(errors.into_iter().map(|error| self.with_last_line(error, system)).collect())
    }

    fn failure(&self, end: &End, system: &dyn System) -> Diagnostic {
        let Some(fault) = self.narrator(system).failure(end) else {
            let place = self.test.call.as_ref().map_or(self.test.span, |call| call.span);
            let error = Diagnostic::error(place, "the program ends before this routine returns");
            return self.with_last_line(error.help("if that is meant, give the test a `status`"), system);
        };
        match (end, self.test.max_cycles.span) {
            (End::CycleLimit(_), Some(key)) => fault.note(key, "the limit"),
            _ => fault,
        }
    }

    fn with_last_line(&self, error: Diagnostic, system: &dyn System) -> Diagnostic {
        match self.narrator(system).last_line() {
            Some(span) => error.note(span, "the run ends here"),
            None => error,
        }
    }
}

/// The highest of so many cells in a row that hold none of the program, or else none of its code.
fn return_cell(system: &dyn System, places: u32) -> u32 {
    let is_free_of =
        |marks: u8| move |&first: &u32| (first..first + places).all(|cell| system.tracker().marks(cell) & marks == 0);
    let firsts = || (0..=system.reach() - places).rev();
    let taken = mark::CODE | mark::TRAP | mark::STUB;
    firsts().find(is_free_of(taken | mark::PROGRAM)).or_else(|| firsts().find(is_free_of(taken))).unwrap_or(0)
}
