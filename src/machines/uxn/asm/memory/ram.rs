//! The machine's 64 KiB, and the rules for writing to it.
//!
//! The *address* is where the next byte goes, and the *length* is one past the highest byte that has been written.
//! The classic dialect only writes upwards from the length. The modern one may go back and fill in padding and zeros.

use std::collections::BTreeSet;
use std::ops::Range;

use super::address_set::AddressSet;
use crate::machines::uxn::asm::dialect::Dialect;
use crate::machines::uxn::isa::{PAGE, RESET};

/// What is wrong with a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breach {
    ZeroPage,
    PastEnd,
    BelowBase,
    BelowLength,
    /// The write was made, over a `BRK` or a byte that was not zero.
    Overwrite,
}

/// The outcome of a write. An error has the address of the first byte that broke a rule.
pub type Written = Result<(), (Breach, u32)>;

pub struct Memory {
    dialect: Dialect,
    bytes: Vec<u8>,
    address: u32,
    length: u32,
    /// One past the highest byte that was poked since the length was last set.
    poked: u32,
    /// Where a sub-assembly starts.
    base: u32,
    /// The last breach since the address was set. The writes after it go wrong in the same way, and are not reported.
    last_breach: Option<Breach>,
    /// Every byte from here to the address has been written.
    run_start: u32,
    /// The earlier runs, if the dialect is modern. The bytes alone cannot tell a written zero from padding.
    written: AddressSet,
    /// The addresses of the `BRK`s. They are zeros, but to write over one is a mistake.
    breaks: BTreeSet<u32>,
}

impl Memory {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            bytes: vec![0; PAGE as usize],
            address: 0,
            length: 0,
            poked: 0,
            base: 0,
            last_breach: None,
            run_start: 0,
            written: AddressSet::default(),
            breaks: BTreeSet::new(),
        }
    }

    /// The memory of a sub-assembly that starts at `base`. It can read what this one holds below there.
    pub fn fork(&self, base: u32) -> Self {
        let mut fork = Self { address: base, length: base, base, run_start: base, ..Self::new(self.dialect) };
        fork.slice_mut(0..base).copy_from_slice(self.slice(0..base));
        fork
    }

    pub fn address(&self) -> u32 {
        self.address
    }

    pub fn length(&self) -> u32 {
        self.length
    }

    pub fn base(&self) -> u32 {
        self.base
    }

    /// Where the program ends, counting the bytes that were poked.
    pub fn end(&self) -> u32 {
        self.length.max(self.poked)
    }

    pub fn slice(&self, range: Range<u32>) -> &[u8] {
        &self.bytes[range.start as usize..range.end as usize]
    }

    pub fn slice_mut(&mut self, range: Range<u32>) -> &mut [u8] {
        &mut self.bytes[range.start as usize..range.end as usize]
    }

    /// The bytes from 0100 to `end`.
    pub fn into_rom(mut self, end: u32) -> Vec<u8> {
        self.bytes.truncate(end as usize);
        self.bytes.drain(..RESET as usize);
        self.bytes
    }

    pub fn seek(&mut self, address: u32) {
        self.start_run(address);
        self.last_breach = None;
    }

    /// Steps over bytes, and leaves them unwritten.
    pub fn pad(&mut self, count: u32) {
        self.start_run(self.address.wrapping_add(count));
    }

    fn start_run(&mut self, address: u32) {
        if self.dialect == Dialect::Modern {
            self.written.insert(self.run_start.max(RESET)..self.address);
        }
        self.address = address;
        self.run_start = address;
    }

    /// The first byte of `range` that was written before the last padding.
    pub fn first_written(&self, range: Range<u32>) -> Option<u32> {
        self.written.first_in(range.start..range.end.min(self.length))
    }

    /// Steps over bytes that count as written.
    pub fn skip(&mut self, count: u32) {
        self.address = self.address.wrapping_add(count);
    }

    pub fn set_length(&mut self, length: u32) {
        self.length = length;
        self.poked = 0;
    }

    /// Takes the bytes before the address into the program, as if they had been written.
    pub fn raise_length(&mut self) {
        self.length = self.length.max(self.address.min(PAGE));
    }

    /// The bytes from the address on, if no rule stands in the way of writing them.
    pub fn room(&mut self) -> &mut [u8] {
        let is_free = (self.length.max(RESET)..PAGE).contains(&self.address);
        if is_free { self.slice_mut(self.address..PAGE) } else { &mut [] }
    }

    /// Counts the first bytes of the room as written.
    pub fn advance(&mut self, count: u32) {
        if count > 0 {
            self.address += count;
            self.length = self.address;
        }
    }

    /// Writes at the address. That moves on even after an error, so that later labels are where they were meant to be.
    pub fn write(&mut self, bytes: &[u8]) -> Written {
        let Some(place) = self.room().get_mut(..bytes.len()) else { return self.write_bytewise(bytes) };
        place.copy_from_slice(bytes);
        self.advance(bytes.len() as u32);
        Ok(())
    }

    pub fn note_break(&mut self, at: u32) {
        self.breaks.insert(at);
    }

    #[cold]
    fn write_bytewise(&mut self, bytes: &[u8]) -> Written {
        let start = self.address;
        let mut outcome = Ok(());
        self.skip(bytes.len() as u32);
        for (&byte, at) in bytes.iter().zip(start..=u32::MAX) {
            match self.store(at, byte) {
                // A zero in the zero page only moves the address.
                Ok(()) if at < RESET => continue,
                Ok(()) => {}
                overwrite @ Err((Breach::Overwrite, _)) => outcome = outcome.and(overwrite),
                refused => return refused,
            }
            self.length = self.length.max(at + 1);
        }
        outcome
    }

    /// Stores a byte under the rules for writing, but moves neither the address nor the length.
    pub fn store(&mut self, at: u32, byte: u8) -> Written {
        let is_modern = self.dialect == Dialect::Modern;
        let breach = match at {
            PAGE.. => Breach::PastEnd,
            _ if at < self.base => Breach::BelowBase,
            ..RESET if is_modern && byte == 0 => return Ok(()),
            ..RESET => Breach::ZeroPage,
            _ if at < self.length && !is_modern => Breach::BelowLength,
            _ => {
                let old = std::mem::replace(&mut self.bytes[at as usize], byte);
                if at >= self.length {
                    return Ok(());
                }
                let was_break = old == 0 && self.breaks.remove(&at);
                if old == 0 && !was_break {
                    return Ok(());
                }
                Breach::Overwrite
            }
        };
        Err((breach, at))
    }

    /// Notes a breach, and tells whether it only repeats the last one.
    pub fn note_breach(&mut self, breach: Breach) -> bool {
        self.last_breach.replace(breach) == Some(breach)
    }

    /// Stores bytes anywhere.
    pub fn poke(&mut self, at: u32, bytes: &[u8]) {
        let end = at + bytes.len() as u32;
        self.slice_mut(at..end).copy_from_slice(bytes);
        if end > RESET {
            self.poked = self.poked.max(end);
        }
    }

    /// Takes out all from `start` to the address, as if it had never been written.
    pub fn cut(&mut self, start: u32) -> Vec<u8> {
        let place = self.slice_mut(start..self.address);
        let bytes = place.to_vec();
        place.fill(0);
        self.seek(start);
        self.written.remove_from(start);
        self.breaks.split_off(&start);
        self.length = start.max(self.base);
        bytes
    }
}
