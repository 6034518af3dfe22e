//! What a user sees of a machine that stands still.

mod calls;
mod listing;
mod variables;

use std::path::Path;

pub use self::listing::Row;
pub use self::variables::{Datum, Variable};
use super::lines::{Level, Lines};
use super::query::{Refusal, Scope};
use crate::object::Address;
use crate::run::disassembly::bytes_at;
use crate::run::expression::{Expression, State, Store};
use crate::source::quoted;
use crate::target::decoder::Decoder;
use crate::target::system::System;

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub system: &'a dyn System,
    pub(super) lines: &'a Lines<'a>,
    pub(super) scope: &'a Scope<'a>,
    pub(super) decoder: &'a dyn Decoder,
    /// Otherwise the run has ended, or it waits.
    pub(super) is_at_instruction: bool,
    pub(super) level: usize,
    pub(super) entry: Option<u32>,
    /// So many of the outermost calls are a test's own.
    pub(super) own_calls: usize,
}

/// Both numbers count from 1, and the column counts UTF-16 units, as editors do.
#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    pub path: &'a Path,
    pub line: u32,
    pub column: u32,
}

impl<'a> View<'a> {
    pub fn evaluate(&self, text: &str) -> Result<i64, Refusal> {
        self.scope.evaluate(text, self.system)
    }

    /// The memory that a text names: a label's data, a number such as `word(x)`, or the unit at an address.
    pub fn extent(&self, text: &str) -> Result<(Address, u64), Refusal> {
        if let Some(datum) = self.datum(text) {
            return Ok((datum.address, datum.units));
        }
        let query = self.scope.read(text, self.system)?;
        match query.expression.extent(&self.scope.state(&query, self.system)) {
            Some((address, units)) => Ok((address, units.into())),
            None => Ok((Address(self.scope.value(&query, self.system)?), 1)),
        }
    }

    /// What it takes to give a value to a register, or to a number in memory such as `byte(x)`.
    pub fn assignment(&self, target: &str, value: i64) -> Result<Vec<Store>, Refusal> {
        let query = self.scope.read(target, self.system)?;
        if !query.expression.is_settable() {
            return Err(format!("{} is no register, and no `byte`, `word` or `long`", quoted(target)));
        }
        stores(&query.expression, value, &self.scope.state(&query, self.system))
    }

    /// A variable of the test may have the same name, and hide the register from expressions.
    pub fn assignment_to_register(&self, name: &str, value: i64) -> Result<Vec<Store>, Refusal> {
        let index = self.system.properties().registers.iter().position(|register| register.name == name);
        let register = Expression::Register(index.ok_or("there is no such register")?);
        stores(&register, value, &State::of(self.system))
    }

    /// `bytes` are whole units, as [`Self::memory`] gives them.
    pub fn assignment_to_memory(&self, address: Address, bytes: &[u8]) -> Vec<Store> {
        let units = self.system.properties().unit.values(bytes).zip(0..);
        units.filter_map(|(unit, offset)| Some(Store::Cell(self.system.cell_of(address + offset)?, unit))).collect()
    }

    /// So many units, or as many as memory has there. The high byte of a word comes first.
    pub fn memory(&self, address: Address, units: u64) -> Vec<u8> {
        bytes_at(address, units, self.system)
    }

    /// For [`Placed::line`](super::Placed::line).
    pub fn file(&self, index: usize) -> &'a Path {
        &self.lines.files[index]
    }

    /// The lines of a file that have code, in order.
    pub fn lines_with_code(&self, path: &Path) -> Vec<u32> {
        let starts = self.lines.file_named(path).into_iter().flat_map(|file| self.lines.starts_in(file));
        let mut numbers = Vec::from_iter(starts.map(|(_, _, line)| line.number));
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    fn location(&self, Level { line, span, .. }: Level) -> Location<'a> {
        let column = self.lines.sources.utf16_column(span) as u32 + 1;
        Location { path: self.file(line.file), line: line.number, column }
    }
}

fn stores(target: &Expression, value: i64, state: &State) -> Result<Vec<Store>, Refusal> {
    let stores = target.stores(value, state).map_err(|problem| problem.to_string())?;
    Ok(stores.into_iter().flatten().collect())
}
