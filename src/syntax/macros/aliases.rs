//! Names that stand for text.

use std::ops::Range;

use foldhash::HashMap;

use super::body::{bytes_in, push_in_place_of};
use super::inputs::EXPANDED_BYTES;
use crate::object::MacroNote;
use crate::source::limits::Limit;
use crate::source::{Result, Span};
use crate::syntax::{CallId, Kind, Token};

const ALIAS_TOKENS: Limit = Limit { max: 16_000_000, unit: "tokens from text aliases" };

struct Alias<'s> {
    /// Empty once the name is forgotten, when only its note is kept.
    text: Vec<Token<'s>>,
    note: MacroNote<'s>,
}

#[derive(Default)]
pub struct Aliases<'s> {
    table: HashMap<&'s [u8], Alias<'s>>,
    /// The line that is being rebuilt, kept for its room.
    spare: Vec<Token<'s>>,
    produced: u64,
    produced_bytes: u64,
}

impl<'s> Aliases<'s> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    pub fn definition(&self, name: &[u8]) -> Option<Span> {
        self.table.get(name).filter(|alias| !alias.text.is_empty()).map(|alias| alias.note.definition)
    }

    /// A later definition takes over, so that each routine can name its own registers. Gives the earlier one's length.
    pub fn define(&mut self, name: &Token<'s>, body: &[Token<'s>]) -> Option<usize> {
        let text = body.iter().map(|&token| Token { is_final: true, ..token }).collect();
        let note = MacroNote { name: name.text, definition: name.span, uses: Vec::new() };
        let alias = self.table.entry(name.text).or_insert(Alias { text: Vec::new(), note });
        let earlier = std::mem::replace(&mut alias.text, text);
        (!earlier.is_empty()).then_some(earlier.len())
    }

    /// Gives the length of the text, if the name was an alias.
    pub fn forget(&mut self, name: &Token<'s>, wants_debug_info: bool) -> Option<usize> {
        let alias = self.table.get_mut(name.text).filter(|alias| !alias.text.is_empty())?;
        alias.note.uses.extend(wants_debug_info.then_some(name.span));
        Some(std::mem::take(&mut alias.text).len())
    }

    /// Replaces each alias in `line`, but for the tokens in `protected`.
    pub fn replace(
        &mut self,
        line: &mut Vec<Token<'s>>,
        protected: Range<usize>,
        wants_debug_info: bool,
    ) -> Result<()> {
        let spare = &mut self.spare;
        spare.clear();
        for (index, token) in line.iter().enumerate() {
            let may_be_alias = token.kind == Kind::Name && !token.is_final && token.call == CallId::NONE;
            let alias = if may_be_alias && !protected.contains(&index) { self.table.get_mut(token.text) } else { None };
            match alias {
                Some(alias) if !alias.text.is_empty() => {
                    ALIAS_TOKENS.spend(&mut self.produced, alias.text.len() as u64, token.span)?;
                    EXPANDED_BYTES.spend(&mut self.produced_bytes, bytes_in(&alias.text), token.span)?;
                    alias.note.uses.extend(wants_debug_info.then_some(token.span));
                    push_in_place_of(token, &alias.text, spare)?;
                }
                _ => spare.push(*token),
            }
        }
        std::mem::swap(line, spare);
        Ok(())
    }

    pub fn into_notes(self) -> impl Iterator<Item = MacroNote<'s>> {
        self.table.into_values().map(|alias| alias.note)
    }
}
