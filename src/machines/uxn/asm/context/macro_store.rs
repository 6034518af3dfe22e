//! The bodies of macros. A body is a list of tokens, which are read anew at each call.
//!
//! One store holds the macros of every assembly, so that a sub-assembly can call one that the main file shares.

use std::ops::Range;

use index_vec::IndexVec;

use super::limits;
use crate::source::limits::Limit;
use crate::source::{Result, Span};

index_vec::define_index_type! { pub struct MacroId = u32; }

pub struct Macro<'s> {
    pub name: &'s [u8],
    pub definition: Span,
    /// The text of the file that holds the body.
    pub text: &'s [u8],
    /// Indices for [`MacroStore::token`].
    pub body: Range<usize>,
    /// Empty unless the job asks for debug information.
    pub uses: Vec<Span>,
    body_bytes: u64,
    is_running: bool,
}

#[derive(Default)]
pub struct MacroStore<'s> {
    macros: IndexVec<MacroId, Macro<'s>>,
    /// All bodies, end to end. Each token is a range of the file that it is written in.
    tokens: Vec<Range<u32>>,
    records_uses: bool,
    /// What all calls so far have given.
    expanded_tokens: u64,
    expanded_bytes: u64,
}

impl<'s> MacroStore<'s> {
    pub fn new(records_uses: bool) -> Self {
        Self { records_uses, ..Self::default() }
    }

    pub fn get(&self, id: MacroId) -> &Macro<'s> {
        &self.macros[id]
    }

    /// In order of definition.
    pub fn iter(&self) -> impl Iterator<Item = &Macro<'s>> {
        self.macros.iter()
    }

    /// Where a token of a body lies in its file.
    #[inline]
    pub fn token(&self, index: usize) -> Range<usize> {
        let token = &self.tokens[index];
        token.start as usize..token.end as usize
    }

    /// The index that the next token of a body will get.
    pub fn next_token_index(&self) -> usize {
        self.tokens.len()
    }

    pub fn push_token(&mut self, token: Span) -> Result<()> {
        limits::MACRO_TOKENS.check(self.tokens.len() as u64, token)?;
        self.tokens.push(token.start..token.end);
        Ok(())
    }

    /// Adds a macro whose body is all the tokens from `first_token` on.
    pub fn add(&mut self, name: &'s [u8], definition: Span, text: &'s [u8], first_token: usize) -> MacroId {
        let body = first_token..self.tokens.len();
        let body_bytes = self.tokens[body.clone()].iter().map(|token| token.len() as u64).sum();
        self.macros.push(Macro { name, definition, text, body, uses: Vec::new(), body_bytes, is_running: false })
    }

    pub fn records_uses(&self) -> bool {
        self.records_uses
    }

    pub fn note_use(&mut self, id: MacroId, span: Span) {
        if self.records_uses {
            self.macros[id].uses.push(span);
        }
    }

    pub fn is_running(&self, id: MacroId) -> bool {
        self.macros[id].is_running
    }

    /// Starts a call. The error is the limit that the call would go over.
    #[inline]
    pub fn enter(&mut self, id: MacroId) -> Result<(), &'static Limit> {
        let called = &mut self.macros[id];
        self.expanded_tokens += called.body.len() as u64;
        self.expanded_bytes += called.body_bytes;
        if !limits::MACRO_TOKENS.allows(self.expanded_tokens) {
            return Err(&limits::MACRO_TOKENS);
        }
        if !limits::MACRO_BYTES.allows(self.expanded_bytes) {
            return Err(&limits::MACRO_BYTES);
        }
        called.is_running = true;
        Ok(())
    }

    pub fn leave(&mut self, id: MacroId) {
        self.macros[id].is_running = false;
    }
}
