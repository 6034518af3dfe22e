//! The labels and constants of one source.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::assembly::places::Places;
use super::assembly::symbol_list::SymbolList;
use super::keywords::{self, is_device_or_skip};
use super::prescan::facts::InputFacts;
use crate::machines::nova::isa::InstructionSet;
use crate::object::{Location, Module, Node, SymbolId, Value, Visibility, not_defined_above};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{NameKey, Names, ScopeId, Token};
use crate::target::Define;

pub struct Symbols<'a, 's> {
    names: Names<'s>,
    /// The symbols before this one are those of earlier inputs.
    first_symbol: SymbolId,
    /// The operands of `.glob`.
    globals: BTreeMap<SymbolId, Span>,
    /// How often `#undef` has freed each name so far.
    forgotten: HashMap<&'s [u8], u32>,
    instruction_set: InstructionSet,
    list: &'a mut SymbolList<'s>,
    facts: &'a mut InputFacts<'s>,
}

impl<'a, 's> Symbols<'a, 's> {
    pub fn new(
        module: &Module,
        instruction_set: InstructionSet,
        list: &'a mut SymbolList<'s>,
        facts: &'a mut InputFacts<'s>,
    ) -> Self {
        Self {
            names: Names::with_only_locals(facts.locals.iter().copied()),
            first_symbol: module.symbols.next_idx(),
            globals: BTreeMap::new(),
            forgotten: HashMap::default(),
            instruction_set,
            list,
            facts,
        }
    }

    /// Adds the constants of the command line.
    pub fn predefine(&mut self, defines: &'s [Define], module: &mut Module<'s>, diagnostics: &mut Diagnostics<'s>) {
        for define in defines {
            self.names.predefine(module, &define.name, define.value, diagnostics);
        }
    }

    /// Makes room for the names of so much source, in place of growing the table again and again.
    pub fn expect_text(&mut self, length: usize) {
        self.names.expect_text(length);
    }

    /// Refuses a word that can be neither a label nor a constant.
    #[inline]
    pub fn check_name(&self, name: &Token) -> Result<()> {
        keywords::check_name(name, self.instruction_set)
    }

    /// A use of the name in an expression.
    #[inline]
    pub fn term(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> Result<Node> {
        self.check_name(name)?;
        Ok(self.names.term(module, name))
    }

    /// A use of the name as the operand of a directive.
    pub fn mention(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> Result<SymbolId> {
        self.check_name(name)?;
        let symbol = self.names.intern(module, name);
        module.note_use(symbol, name.span);
        Ok(symbol)
    }

    pub fn make_global(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> Result<()> {
        let label = self.mention(name, module)?;
        self.globals.entry(label).or_insert(name.span);
        Ok(())
    }

    pub fn is_defined(&self, name: &Token<'s>, module: &Module) -> bool {
        self.names.is_defined(module, name)
    }

    /// Whether a constant, above or below, has the spelling of this device or skip.
    pub fn is_constant_instead(&self, word: &Token<'s>, module: &Module) -> bool {
        let value = self.names.get(self.names.key(word)).map(|id| module.symbols[id].value);
        matches!(value, Some(Value::Constant(_))) || self.is_known_constant(word.text)
    }

    /// The label of an earlier input that an undefined name means, where its value is needed at once.
    pub fn of_earlier_input(&self, undefined: SymbolId, span: Span, module: &Module<'s>) -> Result<SymbolId> {
        let name = module.symbols[undefined].name;
        let may_be_global = self.names.get(NameKey::Global(name)) == Some(undefined) && !self.is_known_constant(name);
        match self.list.global(module, name) {
            Some(global) if may_be_global && module.symbols[global].is_defined_here() => Ok(global),
            _ => Err(not_defined_above(name, span)),
        }
    }

    /// Whether a reading has found a constant of this name, between its last `#undef` and its next.
    fn is_known_constant(&self, name: &'s [u8]) -> bool {
        self.facts.constants.contains(&(name, self.times_forgotten(name)))
    }

    pub fn times_forgotten(&self, name: &[u8]) -> u32 {
        self.forgotten.get(name).copied().unwrap_or(0)
    }

    #[inline]
    pub fn define_label(&mut self, name: &Token<'s>, at: Location, module: &mut Module<'s>) -> Result<()> {
        self.prepare_to_define(name, module)?;
        let id = self.names.intern(module, name);
        let symbol = &mut module.symbols[id];
        if symbol.is_defined_here() {
            return Err(symbol.defined_again(name.span));
        }
        symbol.value = Value::At(at);
        symbol.span = name.span;
        if name.text[0] != b'.' && matches!(self.names.key(name), NameKey::Global(_)) {
            self.names.open_scope(ScopeId::under(id));
        }
        Ok(())
    }

    /// Call before the constant's body is read, since that may name the constant itself.
    pub fn announce_constant(&mut self, name: &Token<'s>, module: &Module) -> Result<()> {
        self.prepare_to_define(name, module)?;
        if is_device_or_skip(name) || self.list.global(module, name.text).is_some() {
            self.facts.constants.insert((name.text, self.times_forgotten(name.text)));
        }
        Ok(())
    }

    /// `nodes` is what `body` parsed to, or nothing if that failed.
    pub fn define_constant(
        &mut self,
        name: &Token<'s>,
        body: &[Token<'s>],
        nodes: Option<&[Node]>,
        module: &mut Module<'s>,
    ) -> Result<()> {
        self.names.define_constant(module, name, body, nodes)
    }

    pub fn forget(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> Result<()> {
        let was_constant = self.names.forget(module, name)?;
        if was_constant {
            *self.forgotten.entry(name.text).or_default() += 1;
        }
        Ok(())
    }

    /// A name that starts with `.` becomes local at its second definition.
    fn prepare_to_define(&mut self, name: &Token<'s>, module: &Module) -> Result<()> {
        if name.text[0] == b'.' && matches!(self.names.key(name), NameKey::Global(_)) && self.is_defined(name, module) {
            self.facts.locals.insert(name.text);
            self.names.make_local(name.text);
        }
        self.check_name(name)
    }

    /// Puts the labels in the symbol list, where they meet those of other inputs. Call when all is read.
    pub fn finish(
        &mut self,
        is_all_global: bool,
        module: &mut Module<'s>,
        places: &Places,
        diagnostics: &mut Diagnostics,
    ) {
        self.names.finish(module);
        let labels = self.labels_to_list(module);
        for (&id, &span) in &self.globals {
            if labels.binary_search(&id).is_ok() {
                module.symbols[id].visibility = Visibility::Public;
            } else {
                let what = if is_label(module, id) { "local to a scope or a macro call" } else { "a constant" };
                let message = format!("{} cannot be global, since it is {what}", quoted(module.symbols[id].name));
                diagnostics.push(Diagnostic::error(span, message));
            }
        }
        for id in labels {
            if is_all_global {
                module.symbols[id].visibility = Visibility::Public;
            }
            diagnostics.report(self.list.add_name(id, self.first_symbol, module, places));
        }
    }

    /// The list is in the order of first mention, which is the order in which symbols are made.
    fn labels_to_list(&self, module: &Module) -> Vec<SymbolId> {
        let listed = self.names.iter().filter(|&(key, id)| matches!(key, NameKey::Global(_)) && is_label(module, id));
        let mut labels: Vec<SymbolId> = listed.map(|(_, id)| id).collect();
        labels.sort_unstable();
        labels
    }
}

/// An undefined name can only be another input's label.
fn is_label(module: &Module, symbol: SymbolId) -> bool {
    matches!(module.symbols[symbol].value, Value::At(_) | Value::Undefined)
}
