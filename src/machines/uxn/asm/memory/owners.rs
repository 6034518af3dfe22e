//! Which token each byte came from, for debug information.
//!
//! A later token may overwrite an earlier one's bytes, cut them off or move them to expanded memory. So a list of what
//! each token wrote would go stale. Instead each address has an owner, and the list is made once the bytes are final.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::machines::uxn::isa::{PAGE, RESET};
use crate::object::Content;
use crate::source::Span;

#[derive(Clone, Copy)]
struct Owner {
    token: Span,
    content: Content,
    /// Grows with the order of the source.
    serial: u64,
}

/// Consecutive bytes from one token.
pub struct Emission {
    pub token: Span,
    pub content: Content,
    pub offsets: Range<usize>,
}

#[derive(Default)]
pub struct Owners {
    /// The addresses that each `$` has stepped over.
    pub reserved: Vec<Range<u32>>,
    by_address: BTreeMap<u32, Owner>,
    last_serial: u64,
}

impl Owners {
    /// Gives bytes to a token.
    #[cold]
    pub fn claim(&mut self, at: u32, size: usize, token: Span, content: Content) {
        self.last_serial += 1;
        let owner = Owner { token, content, serial: self.last_serial };
        for address in (at..PAGE).take(size).filter(|&address| address >= RESET) {
            let known = self.by_address.entry(address).or_insert(owner);
            if known.token != token {
                *known = owner;
            }
        }
    }

    /// Gives a token only those of the bytes that have no owner yet.
    pub fn claim_unowned(&mut self, at: u32, size: usize, token: Span) {
        for address in (at..PAGE).take(size) {
            if !self.by_address.contains_key(&address) {
                self.claim(address, 1, token, Content::Data);
            }
        }
    }

    /// Removes the owners of `range`. Gives their bytes in the order of the source, as offsets from its start.
    pub fn take(&mut self, range: Range<u32>) -> Vec<Emission> {
        let mut runs: Vec<(Owner, Range<usize>)> = Vec::new();
        for (address, owner) in self.by_address.extract_if(range.clone(), |_, _| true) {
            let offset = (address - range.start) as usize;
            match runs.last_mut() {
                Some((last, offsets)) if last.token == owner.token && offsets.end == offset => offsets.end += 1,
                _ => runs.push((owner, offset..offset + 1)),
            }
        }
        runs.sort_by_key(|(owner, _)| owner.serial);
        runs.into_iter().map(|(Owner { token, content, .. }, offsets)| Emission { token, content, offsets }).collect()
    }
}
