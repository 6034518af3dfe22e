//! The names that start with `@`. Each belongs to the label before it, its owner, and is stored as `owner@name`.

use std::collections::BTreeMap;

use crate::object::SymbolId;
use crate::source::Span;

/// `@x` in the statement of a new owner, where the owner before has an `@x` too. It is the new owner's if that turns
/// out to have one, so until the end of the source a symbol of its own stands in for it.
pub struct Ambiguity<'s> {
    /// The `@x` of the owner before.
    pub previous: SymbolId,
    /// The full name of the new owner's.
    pub own: &'s [u8],
    pub span: Span,
    /// Its value could not wait, and was taken from `previous`.
    pub is_resolved: bool,
}

#[derive(Default)]
pub struct LocalNames<'s> {
    owner: Option<&'s [u8]>,
    /// Present during the statement that defines an owner.
    previous_owner: Option<&'s [u8]>,
    /// By the symbol that stands in.
    ambiguities: BTreeMap<SymbolId, Ambiguity<'s>>,
    buffer: Vec<u8>,
}

impl<'s> LocalNames<'s> {
    pub fn start_scope(&mut self, owner: &'s [u8]) {
        self.previous_owner = self.owner.replace(owner);
    }

    pub fn end_scope(&mut self) {
        self.owner = None;
    }

    pub fn end_statement(&mut self) {
        self.previous_owner = None;
    }

    /// `owner@name`, if there is an owner.
    pub fn full_name(&mut self, local: &[u8]) -> Option<&[u8]> {
        Some(self.join(self.owner?, local))
    }

    /// The same under the owner before, if the current statement has ended its scope.
    pub fn previous_full_name(&mut self, local: &[u8]) -> Option<&[u8]> {
        Some(self.join(self.previous_owner?, local))
    }

    fn join(&mut self, owner: &[u8], local: &[u8]) -> &[u8] {
        self.buffer.clear();
        self.buffer.extend_from_slice(owner);
        self.buffer.extend_from_slice(local);
        &self.buffer
    }

    /// A name that no other symbol has, for the one that stands in for `own`.
    pub fn stand_in_name(&self, own: &[u8]) -> Vec<u8> {
        [own, format!("__in_doubt_{}", self.ambiguities.len()).as_bytes()].concat()
    }

    pub fn add_ambiguity(&mut self, stand_in: SymbolId, ambiguity: Ambiguity<'s>) {
        self.ambiguities.insert(stand_in, ambiguity);
    }

    /// Whether a name in the current statement may be a stand-in.
    pub fn may_be_ambiguous(&self) -> bool {
        self.previous_owner.is_some() && !self.ambiguities.is_empty()
    }

    /// What `symbol` means where its value is needed at once.
    pub fn resolve_now(&mut self, symbol: SymbolId) -> SymbolId {
        let Some(ambiguity) = self.ambiguities.get_mut(&symbol) else { return symbol };
        ambiguity.is_resolved = true;
        ambiguity.previous
    }

    pub fn take_ambiguities(&mut self) -> BTreeMap<SymbolId, Ambiguity<'s>> {
        std::mem::take(&mut self.ambiguities)
    }
}
