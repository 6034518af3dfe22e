//! The names that stand for tokens: those of `#define`, `DEFL` and `LOCAL`.
//!
//! A macro is not expanded inside its own expansion. As in C, that is a property of each token and not of the moment:
//! a token from a body carries the chain of expansions that made it, and an argument keeps its own. So arguments need
//! no expanding in advance, and nothing here recurses.

use foldhash::{HashMap, HashSet};

use super::body::{Body, KEPT_TOKENS, split_arguments};
use super::macro_table::MacroTable;
use super::obstacles::Obstacles;
use super::sums::Sums;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::text_uses::ValueText;
use crate::machines::z80::isa;
use crate::object::MacroNote;
use crate::source::{Result, Span};
use crate::syntax::{CallId, Keyword, Kind, Token};

/// With no more expansions than this, to walk a token's ancestors is quicker than to keep a set.
const FEW_EXPANSIONS: usize = 32;

pub struct TextMacro<'s> {
    pub body: Body<'s>,
    pub role: Role,
    pub definition: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Text,
    /// The new name that `LOCAL` gave, which is no value to `DEFL`.
    Renaming,
    /// A `DEFL` text that may be meant as one value, and may be misread.
    Value(ValueText),
}

#[derive(Default)]
pub struct TextMacros<'s> {
    table: MacroTable<'s, TextMacro<'s>>,
    /// How often a name has been added. One of `LOCAL` counts only if it could be a word of an instruction.
    additions: usize,
    /// What each `LOCAL` name meant before.
    shadowed: Vec<(&'s [u8], Option<TextMacro<'s>>)>,
    /// Of all the bodies in those two.
    weight: usize,
    /// For each expansion, counted from 1 by [`Token::call`], the macro and the expansion that its name came from.
    expansions: Vec<(&'s [u8], CallId)>,
    /// The macros in that list, once it is long. One that is not among them is no ancestor of any token.
    expanded: HashSet<&'s [u8]>,
    pub obstacles: Obstacles<'s>,
    /// The names that `#define` has made constants of, and `#undef` may remove.
    constants: HashSet<&'s [u8]>,
    pub sums: Sums<'s>,
    /// Filled only for debug information, by the place of each definition.
    notes: HashMap<Span, MacroNote<'s>>,
}

impl<'s> TextMacros<'s> {
    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    #[inline]
    pub fn contains(&self, name: &[u8]) -> bool {
        self.table.contains(name)
    }

    pub fn get(&self, name: &[u8]) -> Option<&TextMacro<'s>> {
        self.table.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'s [u8]> {
        self.table.names()
    }

    pub fn additions(&self) -> usize {
        self.additions
    }

    /// In no useful order.
    pub fn notes(&self) -> impl Iterator<Item = &MacroNote<'s>> {
        self.notes.values()
    }

    #[inline]
    pub fn check_size(&self, span: Span) -> Result<()> {
        KEPT_TOKENS.check((self.weight + self.sums.weight()) as u64, span)
    }

    /// Gives what the name meant before, which still counts until it is released.
    fn insert(&mut self, name: &'s [u8], entry: TextMacro<'s>) -> Option<TextMacro<'s>> {
        self.obstacles.note_macro(name, || entry.body.parameter_count() > 0 || entry.body.tokens().any(is_paste));
        self.weight += entry.body.weight();
        self.sums.note_change_of(name);
        let is_counted = entry.role != Role::Renaming || isa::is_instruction_word(Keyword::of(name));
        let earlier = self.table.insert(name, entry);
        self.additions += usize::from(earlier.is_none() && is_counted);
        earlier
    }

    fn release(&mut self, entry: Option<TextMacro<'s>>) {
        if let Some(entry) = entry {
            self.obstacles.forget();
            self.weight -= entry.body.weight();
        }
    }

    /// For a name that is no text macro yet.
    pub fn define(&mut self, name: &Token<'s>, body: Body<'s>) {
        self.insert(name.text, TextMacro { body, role: Role::Text, definition: name.span });
    }

    /// Says whether `name` was a text macro.
    pub fn undefine(&mut self, name: &[u8]) -> bool {
        let removed = self.table.remove(name);
        let was_defined = removed.is_some();
        self.release(removed);
        was_defined
    }

    /// Gives a name a text, in place of any that it has.
    pub fn assign(&mut self, name: &Token<'s>, text: &[Token<'s>], role: Role) {
        let definition = self.table.get(name.text).map_or(name.span, |earlier| earlier.definition);
        let earlier = self.insert(name.text, TextMacro { body: Body::new(text, &[]), role, definition });
        self.release(earlier);
    }

    /// Notes that `#define` has made a constant of this name, and no text macro.
    pub fn note_constant(&mut self, name: &'s [u8]) {
        self.constants.insert(name);
    }

    /// Says whether `name` was such a constant.
    pub fn forget_constant(&mut self, name: &[u8]) -> bool {
        self.constants.remove(name)
    }

    /// Makes `name` stand for `new_name`, until the current macro or pass ends.
    pub fn add_local(&mut self, name: &Token<'s>, new_name: &'s [u8]) {
        let body = Body::new(&[Token::name(new_name, name.span)], &[]);
        let earlier = self.insert(name.text, TextMacro { body, role: Role::Renaming, definition: name.span });
        self.obstacles.forget();
        self.shadowed.push((name.text, earlier));
    }

    /// The name that `LOCAL` has given to this one, or else this one.
    pub fn name_after_local(&self, name: &Token<'s>) -> Token<'s> {
        let renaming = self.table.get(name.text).filter(|entry| entry.role == Role::Renaming);
        renaming.and_then(|entry| entry.body.first()).map_or(*name, |new| Token { span: name.span, ..new })
    }

    pub fn local_count(&self) -> usize {
        self.shadowed.len()
    }

    /// Ends all `LOCAL` names but the first `count`.
    #[inline]
    pub fn drop_locals(&mut self, count: usize) {
        while self.shadowed.len() > count
            && let Some((name, earlier)) = self.shadowed.pop()
        {
            let local = match earlier {
                Some(earlier) => {
                    self.sums.note_change_of(name);
                    self.table.insert(name, earlier)
                }
                None => self.table.remove(name),
            };
            self.release(local);
        }
    }

    /// The macro that the token is to be replaced by.
    #[inline]
    pub fn due(&self, token: &Token) -> Option<&TextMacro<'s>> {
        if self.table.is_empty() || token.kind != Kind::Name {
            return None;
        }
        let is_own_ancestor = || self.ancestors(token.call).any(|name| name == token.text);
        self.table.get(token.text).filter(|_| !(self.may_be_ancestor(token.text) && is_own_ancestor()))
    }

    #[inline]
    fn may_be_ancestor(&self, name: &[u8]) -> bool {
        self.expanded.is_empty() || self.expanded.contains(name)
    }

    #[inline]
    pub fn is_due(&self, token: &Token) -> bool {
        self.due(token).is_some()
    }

    /// The macros whose expansions made a token of `call`, the innermost first.
    fn ancestors(&self, call: CallId) -> impl Iterator<Item = &'s [u8]> {
        let link = |call: CallId| self.expansions.get((call.0 as usize).wrapping_sub(1));
        std::iter::successors(link(call), move |&&(_, parent)| link(parent)).map(|&(name, _)| name)
    }

    /// Call when no token that is still to be read came from an expansion.
    #[inline]
    pub fn forget_expansions(&mut self) {
        self.expansions.clear();
        if !self.expanded.is_empty() {
            self.expanded = HashSet::default();
        }
    }

    /// Expands the macro `name`, which is due. `unread` is the rest of the statement in reverse: this takes the
    /// arguments off it, and puts the body there. `place` gives each token of the body its span.
    pub fn replace(
        &mut self,
        name: &Token<'s>,
        unread: &mut Vec<Token<'s>>,
        place: impl Fn(Span) -> Span,
        cx: &mut Context,
    ) -> Result<()> {
        let &TextMacro { ref body, definition, role } = self.table.get(name.text).expect("the macro is due");
        if cx.options.wants_debug_info && role != Role::Renaming {
            let note = MacroNote { name: name.text, definition, uses: Vec::new() };
            self.notes.entry(definition).or_insert(note).uses.push(name.span);
        }
        let list = if body.parameter_count() > 0 { take_argument_list(unread) } else { Vec::new() };
        let arguments = if body.parameter_count() > 0 { split_arguments(&list) } else { Vec::new() };
        body.check_arguments(name, arguments.len(), definition)?;
        let walked = if self.may_be_ancestor(name.text) { self.ancestors(name.call).count() } else { 0 };
        self.expansions.push((name.text, name.call));
        if !self.expanded.is_empty() {
            self.expanded.insert(name.text);
        } else if self.expansions.len() > FEW_EXPANSIONS {
            self.expanded.extend(self.expansions.iter().map(|&(name, _)| name));
        }
        let call = CallId(self.expansions.len() as u32);
        let start = unread.len();
        body.substitute(&arguments, call, place, unread)?;
        unread[start..].reverse();
        cx.spend(unread.len() - start + list.len() + 4 * (walked + 1), name.span)
    }

    /// Call before an expansion. If a name in a sum has a new meaning, every text gets its sums back as they were
    /// written.
    #[inline]
    pub fn refresh_sums(&mut self) -> Result<()> {
        if self.sums.is_stale() { self.write_out_sums() } else { Ok(()) }
    }

    #[cold]
    fn write_out_sums(&mut self) -> Result<()> {
        let sums = std::mem::take(&mut self.sums);
        let shadowed = self.shadowed.iter_mut().filter_map(|(_, entry)| entry.as_mut());
        for entry in self.table.values_mut().chain(shadowed).filter(|entry| entry.body.tokens().any(Sums::is_sum)) {
            let mut text = Vec::from_iter(entry.body.tokens().copied());
            sums.write_out(&mut text)?;
            self.weight += text.len() - entry.body.len();
            entry.body = Body::new(&text, &[]);
            KEPT_TOKENS.check(self.weight as u64, entry.definition)?;
        }
        Ok(())
    }
}

fn is_paste(token: &Token) -> bool {
    token.kind == Kind::HashHash
}

/// What is in the parentheses that come next; or else all up to the end, or to a `)` that closes something else.
fn take_argument_list<'s>(unread: &mut Vec<Token<'s>>) -> Vec<Token<'s>> {
    let is_enclosed = unread.pop_if(|open| open.kind == Kind::OpenParen).is_some();
    let mut depth = 0;
    let length = unread.iter().rev().position(|token| {
        depth += token.kind.parenthesis();
        depth < 0 || token.kind == Kind::Backslash
    });
    let list = unread.drain(unread.len() - length.unwrap_or(unread.len())..).rev().collect();
    unread.pop_if(|close| is_enclosed && close.kind == Kind::CloseParen);
    list
}
