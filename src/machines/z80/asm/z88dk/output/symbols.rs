//! Labels, constants and declarations. A label is a place in a section, so this layer holds the sections.

use index_vec::IndexVec;

use super::local_names::{Ambiguity, LocalNames};
use super::reserved::check_name;
use super::sections::Sections;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::directive::Scope;
use crate::machines::z80::object::{DEBUG_RECORD, Facts, Object, SymbolTable, UNNAMED, location};
use crate::object::{Node, Symbol, SymbolId, Value, Visibility};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Edit, Result, Span, quoted};
use crate::syntax::{Token, expected_names};

const SYMBOLS: Limit = Limit { max: 1_500_000, unit: "symbols in a source" };

/// What the assembler knows of a symbol, and the object does not keep.
#[derive(Clone, Copy, Default)]
pub struct SymbolState {
    pub scope: Scope,
    /// It is named somewhere other than its definition and its first declaration.
    pub is_mentioned: bool,
    /// A label under `PHASE`: a constant, but one that a relative jump takes for an address.
    pub is_phased: bool,
    /// `UNDEFINE` has taken its name away. The uses above keep it.
    pub is_retired: bool,
    /// An exported name after `UNDEFINE`.
    may_be_defined_again: bool,
}

pub struct Symbols<'s> {
    sections: Sections<'s>,
    table: SymbolTable,
    states: IndexVec<SymbolId, SymbolState>,
    pub locals: LocalNames<'s>,
    /// Of the files so far.
    text_length: usize,
    undefinitions: usize,
    /// The place of the names that the source does not define itself.
    predefined: Span,
}

impl<'s> Symbols<'s> {
    pub fn new(sections: Sections<'s>, predefined: Span) -> Self {
        let table = SymbolTable::default();
        Self {
            sections,
            table,
            states: IndexVec::new(),
            locals: LocalNames::default(),
            text_length: 0,
            undefinitions: 0,
            predefined,
        }
    }

    pub fn sections(&self) -> &Sections<'s> {
        &self.sections
    }

    pub fn sections_mut(&mut self) -> &mut Sections<'s> {
        &mut self.sections
    }

    pub fn object(&self) -> &Object<'s> {
        self.sections.object()
    }

    pub fn object_mut(&mut self) -> &mut Object<'s> {
        self.sections.object_mut()
    }

    /// Marks the symbols that are exported, and those that the object's file lists.
    pub fn into_object(self) -> Object<'s> {
        let mut object = self.sections.into_object();
        for ((symbol, facts), state) in
            object.module.symbols.iter_mut().zip(&mut object.details.facts).zip(&self.states)
        {
            let is_declared = state.scope != Scope::Local;
            facts.is_stored = match symbol.value {
                Value::Undefined => is_declared && state.is_mentioned,
                Value::Computed(_) => true,
                Value::At(_) if !state.is_retired => true,
                _ => is_declared || state.is_mentioned || state.is_phased,
            };
            if is_declared {
                symbol.visibility = Visibility::Public;
            }
        }
        object
    }

    pub fn get(&self, symbol: SymbolId) -> &Symbol<'s> {
        &self.object().module.symbols[symbol]
    }

    pub fn state(&self, symbol: SymbolId) -> SymbolState {
        self.states[symbol]
    }

    pub fn iter(&self) -> impl Iterator<Item = (SymbolId, &Symbol<'s>, &SymbolState)> {
        self.object()
            .module
            .symbols
            .iter_enumerated()
            .zip(&self.states)
            .map(|((id, symbol), state)| (id, symbol, state))
    }

    pub fn has_phased_label(&self, nodes: &[Node]) -> bool {
        nodes.iter().filter_map(|node| node.symbol()).any(|symbol| self.states[symbol].is_phased)
    }

    /// The symbol of a full name.
    pub fn named(&self, name: &[u8]) -> Option<SymbolId> {
        self.table.get(name, &self.object().module)
    }

    /// The same if the source has defined it.
    pub fn defined(&self, name: &[u8]) -> Option<SymbolId> {
        self.named(name).filter(|&symbol| self.get(symbol).is_defined_here())
    }

    /// What a name means here, with no new symbol made and no mention counted.
    pub fn find(&mut self, name: &[u8]) -> Option<SymbolId> {
        let name = if name[0] == b'@' { self.locals.full_name(name)? } else { name };
        self.table.get(name, &self.sections.object().module)
    }

    /// Makes room for the names of another file.
    pub fn expect_text(&mut self, length: usize) {
        self.text_length += length;
        let count = expected_names(self.text_length);
        self.table.reserve(count, self.sections.object_mut());
        self.states.reserve(count.saturating_sub(self.states.len()));
    }

    #[inline]
    fn intern(&mut self, name: &'s [u8], span: Span, cx: &Context) -> SymbolId {
        let section = self.sections.current();
        self.table.intern(name, span, self.sections.object_mut(), || {
            self.states.push(SymbolState::default());
            Facts { section, line: cx.line(), is_stored: false }
        })
    }

    /// The same for a name that may start with `@`.
    #[inline(always)]
    fn intern_in_scope(&mut self, name: &Token<'s>, cx: &mut Context<'_, 's>) -> Result<SymbolId> {
        SYMBOLS.check(self.states.len() as u64, name.span)?;
        if name.text[0] == b'@' { self.intern_local(name, cx) } else { Ok(self.intern(name.text, name.span, cx)) }
    }

    fn intern_local(&mut self, name: &Token<'s>, cx: &mut Context<'_, 's>) -> Result<SymbolId> {
        let Some(full_name) = self.locals.full_name(name.text) else {
            let error =
                Diagnostic::error(name.span, format!("{} has no label before it to belong to", quoted(name.text)));
            return Err(error.help("`SECTION`, `PHASE` and `DEPHASE` each end a label's scope"));
        };
        if let Some(symbol) = self.table.get(full_name, &self.sections.object().module) {
            return Ok(symbol);
        }
        cx.spend(full_name.len(), name.span)?;
        let full_name = cx.sources.keep(full_name.to_vec());
        Ok(self.intern(full_name, name.span, cx))
    }

    /// The symbol of a name that an expression uses.
    #[inline(always)]
    pub fn mention(&mut self, name: &Token<'s>, cx: &mut Context<'_, 's>) -> Result<SymbolId> {
        check_name(name, cx)?;
        if name.text[0] == b'@'
            && let Some(stand_in) = self.stand_in_for_local(name, cx)
        {
            return Ok(stand_in);
        }
        let symbol = self.intern_in_scope(name, cx)?;
        self.mark_mentioned(symbol);
        self.object_mut().module.note_use(symbol, name.span);
        Ok(symbol)
    }

    pub fn mark_mentioned(&mut self, symbol: SymbolId) {
        self.states[symbol].is_mentioned = true;
    }

    /// Nothing unless the name is an [`Ambiguity`].
    fn stand_in_for_local(&mut self, name: &Token<'s>, cx: &Context<'_, 's>) -> Option<SymbolId> {
        let previous = self.table.get(self.locals.previous_full_name(name.text)?, &self.sections.object().module)?;
        if !self.get(previous).is_defined_here() {
            return None;
        }
        let own = cx.sources.keep(self.locals.full_name(name.text)?.to_vec());
        let stand_in = self.intern(cx.sources.keep(self.locals.stand_in_name(own)), name.span, cx);
        self.locals.add_ambiguity(stand_in, Ambiguity { previous, own, span: name.span, is_resolved: false });
        Some(stand_in)
    }

    /// For `IFDEF`, which counts as a mention.
    pub fn test_defined(&mut self, name: &Token) -> bool {
        let Some(symbol) = self.named(name.text) else { return false };
        self.mark_mentioned(symbol);
        self.object_mut().module.note_use(symbol, name.span);
        self.get(symbol).is_defined_here() || matches!(self.states[symbol].scope, Scope::Extern | Scope::Global)
    }

    pub fn declare(&mut self, name: &Token<'s>, scope: Scope, cx: &mut Context<'_, 's>) -> Result<()> {
        check_name(name, cx)?;
        let count = self.states.len();
        let id = self.intern_in_scope(name, cx)?;
        let state = &mut self.states[id];
        let module = &mut self.sections.object_mut().module;
        let symbol = &mut module.symbols[id];
        state.is_mentioned |= id < count && (state.scope != Scope::Local || symbol.is_defined_here());
        state.scope = match (state.scope, scope) {
            (Scope::Local, Scope::Extern) if symbol.is_defined_here() => Scope::Local,
            (Scope::Local, _) | (Scope::Extern, Scope::Public) => {
                if !symbol.is_defined_here() {
                    symbol.span = name.span;
                }
                scope
            }
            (earlier, _) => earlier,
        };
        module.note_use(id, name.span);
        Ok(())
    }

    /// Gives the symbol, unless this definition is one that is ignored.
    #[inline(always)]
    fn define(&mut self, mut id: SymbolId, span: Span, value: Value, cx: &Context) -> Result<Option<SymbolId>> {
        let state = self.states[id];
        let symbol = self.get(id);
        if state.may_be_defined_again {
            let name = symbol.name;
            self.retire(name);
            id = self.intern(name, span, cx);
            self.states[id].scope = state.scope;
        } else if symbol.is_defined_here() {
            let is_ignored = state.scope != Scope::Local && symbol.name.starts_with(DEBUG_RECORD);
            return if is_ignored { Ok(None) } else { Err(symbol.defined_again(span)) };
        }
        let section = self.sections.current();
        let Object { module, details } = self.object_mut();
        let symbol = &mut module.symbols[id];
        symbol.value = value;
        symbol.span = span;
        details.facts[id] = Facts { section, line: cx.line(), is_stored: false };
        Ok(Some(id))
    }

    /// Gives the symbol, unless this definition is one that is ignored.
    #[inline]
    pub fn define_constant(&mut self, name: &Token<'s>, value: Value, cx: &Context) -> Result<Option<SymbolId>> {
        SYMBOLS.check(self.states.len() as u64, name.span)?;
        let symbol = self.intern(name.text, name.span, cx);
        self.define(symbol, name.span, value, cx)
    }

    /// `DEFINE`, which makes a name 1, and may do so again.
    pub fn define_flag(&mut self, name: &Token<'s>, cx: &Context) -> Result<()> {
        check_name(name, cx)?;
        let symbol = self.intern(name.text, name.span, cx);
        self.states[symbol].is_mentioned = false;
        if self.get(symbol).value == Value::Constant(1) {
            self.states[symbol].may_be_defined_again = false;
        } else {
            self.define_constant(name, Value::Constant(1), cx)?;
        }
        Ok(())
    }

    /// Defines a constant that the source does not write, whatever the name meant before.
    pub fn predefine(&mut self, name: &'s [u8], value: i32, cx: &Context) {
        let symbol = self.intern(name, self.predefined, cx);
        let Object { module, details } = self.object_mut();
        module.symbols[symbol].value = Value::Constant(value.into());
        details.facts[symbol] = Facts { section: UNNAMED, line: cx.line(), is_stored: false };
    }

    #[inline]
    pub fn define_label(&mut self, name: &Token<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
        match memchr::memchr(b'@', name.text) {
            None => self.locals.start_scope(name.text),
            Some(0) => {}
            Some(at) => {
                let message = format!("the full name {} cannot be written as a label", quoted(name.text));
                return Err(Diagnostic::error(name.span, message)
                    .help("write only the `@` and what follows it")
                    .fix(Edit::replace(name.span, &name.text[at..])));
            }
        }
        let symbol = self.intern_in_scope(name, cx)?;
        self.place_label(symbol, name.span, 0, cx)
    }

    /// `ahead` is the label's distance from the end of the section.
    #[inline]
    fn place_label(&mut self, symbol: SymbolId, span: Span, ahead: u32, cx: &Context) -> Result<()> {
        let offset = self.sections.offset() + ahead;
        let phased = self.sections.phased_address(offset);
        let place = location(self.sections.current(), offset);
        let value = phased.map_or(Value::At(place), Value::Constant);
        if let Some(symbol) = self.define(symbol, span, value, cx)? {
            self.states[symbol].is_phased = phased.is_some();
            if phased.is_some()
                && let Some(notes) = &mut self.object_mut().module.notes
            {
                notes.phased_labels.push((symbol, place));
            }
        }
        Ok(())
    }

    /// Defines a label that the source does not write, unless it is there already. It owns no `@` names.
    pub fn add_own_label(&mut self, name: &'s [u8], span: Span, ahead: u32, cx: &Context) {
        let symbol = self.intern(name, span, cx);
        _ = self.place_label(symbol, Span { end: span.start, ..span }, ahead, cx);
    }

    /// How often a name has been undefined. While this stays the same, so does every symbol that has a value.
    pub fn undefinitions(&self) -> usize {
        self.undefinitions
    }

    pub fn undefine(&mut self, name: &[u8]) {
        match self.defined(name) {
            Some(symbol) if self.states[symbol].scope != Scope::Local => {
                self.states[symbol].may_be_defined_again = true
            }
            Some(_) => self.retire(name),
            None => {}
        }
    }

    fn retire(&mut self, name: &[u8]) {
        self.undefinitions += 1;
        if let Some(symbol) = self.table.remove(name, &self.sections.object().module) {
            self.states[symbol] = SymbolState { is_retired: true, ..SymbolState::default() };
        }
    }
}
