//! Labels, constants and declarations.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use super::Assembler;
use super::advice::where_register_is;
use crate::machines::z80::expression::ValueKind;
use crate::machines::z80::object::{Facts, Line, Object, Target, UNNAMED, location};
use crate::machines::z80::symbol_table::SymbolTable;
use crate::machines::z80::{DEBUG_RECORD, isa, range};
use crate::object::{Module, Node, SymbolId, Value};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, FileId, Place, Result, Sources, Span, quoted};
use crate::syntax::{Cursor, Keyword, Kind, Token, expected_names, span_of};

const SYMBOLS: Limit = Limit { max: 4_000_000, unit: "symbols in a source" };

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Local,
    Public,
    /// These two are exported if the source defines them, and otherwise imported.
    Extern,
    Global,
}

#[derive(Clone, Copy, Default)]
pub struct State {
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

/// `@x` in the statement of a new owner, where the owner before has an `@x` too. It is the new owner's if that turns
/// out to have one, so until the end of the source a symbol of its own stands in for it.
pub struct Ambiguity<'s> {
    pub previous: SymbolId,
    pub own: &'s [u8],
    pub span: Span,
    /// Its value could not wait, and was taken from `previous`.
    pub is_settled: bool,
}

#[derive(Default)]
pub struct Symbols<'s> {
    pub table: SymbolTable,
    pub states: IndexVec<SymbolId, State>,
    /// By the symbol that stands in.
    pub ambiguities: BTreeMap<SymbolId, Ambiguity<'s>>,
    /// The label that `@` names belong to.
    pub owner: Option<&'s [u8]>,
    /// Present during the statement that defines an owner.
    previous_owner: Option<&'s [u8]>,
    /// The constants that `#define` made, and `#undef` may remove.
    text_constants: HashSet<&'s [u8]>,
    upper_case: HashMap<&'s [u8], &'s [u8]>,
    full_name: Vec<u8>,
    /// Of the files so far.
    text_length: usize,
    /// The place of the names that the command line defines.
    predefined: Option<Span>,
}

impl<'s> Symbols<'s> {
    /// Makes room for the names of another file.
    pub fn expect_text(&mut self, length: usize, object: &mut Object) {
        self.text_length += length;
        let count = expected_names(self.text_length);
        self.table.expect(count, object);
        self.states.reserve(count.saturating_sub(self.states.len()));
    }

    #[inline]
    pub fn end_statement(&mut self) {
        self.previous_owner = None;
    }

    #[inline]
    pub fn is_in_doubt(&self) -> bool {
        self.previous_owner.is_some() && !self.ambiguities.is_empty()
    }

    /// What `symbol` means where its value is needed at once.
    pub fn settle_now(&mut self, symbol: SymbolId) -> SymbolId {
        let Some(ambiguity) = self.ambiguities.get_mut(&symbol) else { return symbol };
        ambiguity.is_settled = true;
        ambiguity.previous
    }

    pub fn mark_as_text_constant(&mut self, name: &'s [u8]) {
        self.text_constants.insert(name);
    }

    pub fn take_text_constant(&mut self, name: &[u8]) -> bool {
        self.text_constants.remove(name)
    }

    pub fn fold_case(&mut self, tokens: &mut [Token<'s>], sources: &'s Sources) {
        for Token { text, .. } in tokens.iter_mut().filter(|token| token.kind == Kind::Name) {
            *text = self.upper_case.entry(text).or_insert_with(|| sources.keep(text.to_ascii_uppercase()));
        }
    }

    /// The symbol of `local` under `owner`, if there is one. Either way `full_name` then holds its name.
    fn find_local(&mut self, owner: &[u8], local: &[u8], module: &Module) -> Option<SymbolId> {
        self.full_name.clear();
        self.full_name.extend_from_slice(owner);
        self.full_name.extend_from_slice(local);
        self.table.get(&self.full_name, module)
    }

    /// What a name means, with no new symbol made and no mention counted.
    pub fn find(&mut self, name: &[u8], module: &Module) -> Option<SymbolId> {
        if name[0] == b'@' { self.find_local(self.owner?, name, module) } else { self.table.get(name, module) }
    }
}

impl<'s> Assembler<'_, 's> {
    pub fn predefine(&mut self, file: FileId) {
        self.symbols.predefined = Some(self.sources.stored_place(self.sources.path(file), 0));
        let swap = self.mode.swaps_ix_iy.then_some("__SWAP_IX_IY__");
        for name in self.mode.cpu.symbols().chain(swap) {
            self.predefine_constant(name.as_bytes(), 1);
        }
        self.predefine_constant(self.sources.keep(self.float_format.symbol()), 1);
        for define in &self.options.defines {
            if !range::fits_32_bits(define.value) {
                let subject = format!("the {} of the command line", quoted(&define.name));
                self.diagnostics.push(range::long_number(&subject, define.value, Place::Nowhere));
            }
            self.predefine_constant(self.sources.keep(define.name.clone().into_bytes()), define.value);
        }
    }

    pub fn predefine_constant(&mut self, name: &'s [u8], value: i64) {
        let Some(span) = self.symbols.predefined else { return };
        let symbol = self.intern(name, span);
        self.object.module.symbols[symbol].value = Value::Constant((value as i32).into());
        self.object.details.facts[symbol] = Facts { section: UNNAMED, line: self.reader.line(), is_stored: false };
    }

    #[inline]
    fn intern(&mut self, name: &'s [u8], span: Span) -> SymbolId {
        self.symbols.table.intern(name, span, &mut self.object, || {
            self.symbols.states.push(State::default());
            Facts { section: self.sections.current, line: self.reader.line(), is_stored: false }
        })
    }

    /// The same for a name that may start with `@`.
    #[inline(always)]
    fn intern_in_scope(&mut self, name: &Token<'s>) -> Result<SymbolId> {
        SYMBOLS.check(self.symbols.states.len() as u64, name.span)?;
        if name.text[0] == b'@' { self.intern_local(name) } else { Ok(self.intern(name.text, name.span)) }
    }

    fn intern_local(&mut self, name: &Token<'s>) -> Result<SymbolId> {
        let no_owner = || {
            let error =
                Diagnostic::error(name.span, format!("{} has no label before it to belong to", quoted(name.text)));
            error.help("`SECTION`, `PHASE` and `DEPHASE` each end a label's scope")
        };
        match self.symbols.find_local(self.symbols.owner.ok_or_else(no_owner)?, name.text, &self.object.module) {
            Some(symbol) => Ok(symbol),
            None => {
                self.reader.spend(self.symbols.full_name.len(), name.span)?;
                Ok(self.intern(self.sources.keep(self.symbols.full_name.clone()), name.span))
            }
        }
    }

    /// A use in an expression.
    #[inline(always)]
    pub fn mention(&mut self, name: &Token<'s>) -> Result<SymbolId> {
        self.usable_name(name)?;
        if name.text[0] == b'@'
            && let Some(stand_in) = self.stand_in_for_local(name)
        {
            return Ok(stand_in);
        }
        let symbol = self.intern_in_scope(name)?;
        self.symbols.states[symbol].is_mentioned = true;
        self.object.module.note_use(symbol, name.span);
        Ok(symbol)
    }

    fn stand_in_for_local(&mut self, name: &Token<'s>) -> Option<SymbolId> {
        let previous = self.symbols.find_local(self.symbols.previous_owner?, name.text, &self.object.module)?;
        if !self.object.module.symbols[previous].is_defined_here() {
            return None;
        }
        let own = self.sources.keep([self.symbols.owner?, name.text].concat());
        let unique = [own, format!("__in_doubt_{}", self.symbols.ambiguities.len()).as_bytes()].concat();
        let stand_in = self.intern(self.sources.keep(unique), name.span);
        self.symbols.ambiguities.insert(stand_in, Ambiguity { previous, own, span: name.span, is_settled: false });
        Some(stand_in)
    }

    #[inline(always)]
    pub fn usable_name(&self, name: &Token) -> Result<()> {
        if name.keyword() == Keyword::NONE { Ok(()) } else { self.usable_word(name) }
    }

    fn usable_word(&self, name: &Token) -> Result<()> {
        if isa::is_reserved(name.keyword(), self.mode.cpu)
            || ["asmpc", "adl", "c_line"].iter().any(|word| name.is_word(word))
        {
            return Err(self.reserved_word(name));
        }
        Ok(())
    }

    #[cold]
    fn reserved_word(&self, name: &Token) -> Diagnostic {
        let error =
            Diagnostic::error(name.span, format!("{} is a reserved word, and cannot name a value", quoted(name.text)));
        let is_register = isa::is_register(name.keyword()) && self.diagnostics.wants_hints();
        error.maybe_help(is_register.then(|| format!("it is a register's name {}", where_register_is(name))))
    }

    /// For `IFDEF`.
    pub fn is_symbol_defined(&mut self, name: &Token<'s>) -> bool {
        let Some(symbol) = self.symbols.table.get(name.text, &self.object.module) else { return false };
        self.object.module.note_use(symbol, name.span);
        let state = &mut self.symbols.states[symbol];
        state.is_mentioned = true;
        self.object.module.symbols[symbol].is_defined_here() || matches!(state.scope, Scope::Extern | Scope::Global)
    }

    pub fn declare(&mut self, name: &Token<'s>, scope: Scope) -> Result<()> {
        self.usable_name(name)?;
        let (count, id) = (self.symbols.states.len(), self.intern_in_scope(name)?);
        let (state, symbol) = (&mut self.symbols.states[id], &mut self.object.module.symbols[id]);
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
        self.object.module.note_use(id, name.span);
        Ok(())
    }

    /// Gives the symbol, unless this definition is one that is ignored.
    #[inline(always)]
    fn define(&mut self, mut id: SymbolId, span: Span, value: Value) -> Result<Option<SymbolId>> {
        let (state, symbol) = (self.symbols.states[id], &self.object.module.symbols[id]);
        if state.may_be_defined_again {
            let name = symbol.name;
            self.retire(name);
            id = self.intern(name, span);
            self.symbols.states[id].scope = state.scope;
        } else if symbol.is_defined_here() {
            let is_ignored = state.scope != Scope::Local && symbol.name.starts_with(DEBUG_RECORD);
            return if is_ignored { Ok(None) } else { Err(symbol.defined_again(span)) };
        }
        let symbol = &mut self.object.module.symbols[id];
        (symbol.value, symbol.span) = (value, span);
        self.object.details.facts[id] =
            Facts { section: self.sections.current, line: self.reader.line(), is_stored: false };
        Ok(Some(id))
    }

    #[inline]
    pub fn define_constant(&mut self, name: &Token<'s>, value: Value) -> Result<Option<SymbolId>> {
        SYMBOLS.check(self.symbols.states.len() as u64, name.span)?;
        let symbol = self.intern(name.text, name.span);
        self.define(symbol, name.span, value)
    }

    #[inline]
    pub fn define_label(&mut self, name: &Token<'s>) -> Result<()> {
        match memchr::memchr(b'@', name.text) {
            None => self.symbols.previous_owner = self.symbols.owner.replace(name.text),
            Some(0) => {}
            Some(_) => {
                let message = format!("the full name {} cannot be written as a label", quoted(name.text));
                return Err(Diagnostic::error(name.span, message).help("write only the `@` and what follows it"));
            }
        }
        let symbol = self.intern_in_scope(name)?;
        self.place_label(symbol, name.span, 0)?;
        if self.options.labels_lines && !self.reader.is_in_c_source() {
            self.label_line("ASM", name.span);
        }
        Ok(())
    }

    /// `ahead` is the label's distance from the end of the section.
    #[inline]
    fn place_label(&mut self, symbol: SymbolId, span: Span, ahead: u32) -> Result<()> {
        let offset = self.offset() + ahead;
        let phased = self.phased_address(offset);
        let value = phased.map_or(Value::At(location(self.sections.current, offset)), Value::Constant);
        if let Some(symbol) = self.define(symbol, span, value)? {
            self.symbols.states[symbol].is_phased = phased.is_some();
        }
        Ok(())
    }

    /// Defines a label that the source does not write, unless it is there already. It owns no `@` names.
    pub fn add_own_label(&mut self, name: String, span: Span, ahead: u32) -> &'s [u8] {
        let name = self.sources.keep(name.into_bytes());
        let symbol = self.intern(name, span);
        _ = self.place_label(symbol, span.at(span.start as usize..span.start as usize), ahead);
        name
    }

    pub fn label_c_line(&mut self, span: Span) {
        if self.options.labels_lines && self.reader.is_in_c_source() {
            self.label_line("C", span);
        }
    }

    fn label_line(&mut self, language: &str, span: Span) {
        let Line { file, number } = self.reader.line();
        let escape =
            |&byte: &u8| if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("_{byte:02x}") };
        let file: String = self.object.details.files[file as usize].iter().map(escape).collect();
        self.add_own_label(format!("__{language}_LINE_{number}_{file}"), span, 0);
    }

    pub fn constants(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        self.for_each_item(operands, |assembler, operands| {
            let name = operands.expect(Kind::Name, "a name")?;
            assembler.usable_name(name)?;
            operands.expect(Kind::Equal, "`=`")?;
            assembler.constant(name, operands)
        })
    }

    pub fn equate(&mut self, name: &[Token<'s>], mut operands: Cursor<'_, 's>) -> Result<()> {
        let word = operands.previous();
        let name = name
            .first()
            .ok_or_else(|| Diagnostic::error(word.span, format!("{} needs a name before it", quoted(word.text))))?;
        self.constant(name, &mut operands).and_then(|()| operands.finish())
    }

    /// Defines `name` as the expression at the cursor: at once if that is pure, and otherwise by a record.
    #[inline]
    pub fn constant(&mut self, name: &Token<'s>, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let parsed = self.parse(cursor).and_then(|tokens| {
            let reading = self.read();
            let is_pure = reading.unknown.is_none() && reading.kind == ValueKind::Constant;
            Ok((tokens, is_pure.then(|| reading.value_at(tokens)).transpose()?))
        });
        let (tokens, value) = parsed.inspect_err(|_| _ = self.define_constant(name, Value::Failed))?;
        let value = match value {
            Some(value) => Value::Constant(self.narrowed(value, || span_of(tokens))),
            None => Value::Computed(self.object.module.exprs.add(self.values.nodes())),
        };
        let mut terms = self.values.nodes().iter().filter(|node| matches!(node, Node::Symbol(_) | Node::Here(_)));
        let section = match (terms.next(), terms.next()) {
            (Some(&Node::Symbol(only)), None) => self.object.details.facts[only].section,
            _ => self.sections.current,
        };
        if let Some(symbol) = self.define_constant(name, value)? {
            self.object.details.facts[symbol].section = section;
            if let Value::Computed(expr) = value {
                self.add_record(Target::Symbol(symbol), expr, tokens)?.section = section;
            }
        }
        Ok(())
    }

    /// `DEFINE`.
    pub fn define_flag(&mut self, name: &Token<'s>) -> Result<()> {
        self.usable_name(name)?;
        let symbol = self.intern(name.text, name.span);
        self.symbols.states[symbol].is_mentioned = false;
        if self.object.module.symbols[symbol].value == Value::Constant(1) {
            self.symbols.states[symbol].may_be_defined_again = false;
            return Ok(());
        }
        self.define_constant(name, Value::Constant(1)).map(|_| ())
    }

    pub fn defined_symbol(&self, name: &[u8]) -> Option<SymbolId> {
        let module = &self.object.module;
        self.symbols.table.get(name, module).filter(|&symbol| module.symbols[symbol].is_defined_here())
    }

    pub fn undefine(&mut self, name: &[u8]) {
        self.text_macros.sums.note_change_of(name);
        match self.defined_symbol(name) {
            Some(symbol) if self.symbols.states[symbol].scope != Scope::Local => {
                self.symbols.states[symbol].may_be_defined_again = true
            }
            Some(_) => self.retire(name),
            None => {}
        }
    }

    fn retire(&mut self, name: &[u8]) {
        if let Some(symbol) = self.symbols.table.remove(name, &self.object.module) {
            self.symbols.states[symbol] = State { is_retired: true, ..State::default() };
        }
    }
}
