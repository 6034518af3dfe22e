//! From a name in the source to a symbol of the module, for the languages with the macro layer.
//!
//! One spelling can be many symbols: a name that starts with `.` belongs to a scope, and a label in a macro's body
//! belongs to one call. All of that ends here, and leaves plain symbols for the linker.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};

use super::{CallId, Kind, Token};
use crate::object::{Arithmetic, Evaluator, FaultKind, Module, ModuleId, Node, Symbol, SymbolId, Value, resolve};
use crate::source::{ChainId, Diagnostic, Diagnostics, Result, Span, quoted};

/// The run of source from one label to the next, in which local names live.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ScopeId(Option<SymbolId>);

impl ScopeId {
    pub fn under(owner: SymbolId) -> Self {
        Self(Some(owner))
    }

    pub fn owner(self) -> Option<SymbolId> {
        self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKey<'s> {
    Global(&'s [u8]),
    Local(&'s [u8], ScopeId),
    OfCall(&'s [u8], CallId),
}

/// A hash of what a constant's definition says, with the spelling of its numbers and the scope of its names settled.
type Meaning = u64;

#[derive(Default)]
pub struct Names<'s> {
    /// Unlike the standard library's, this map's entries are inlined.
    globals: hashbrown::HashMap<&'s [u8], SymbolId, RandomState>,
    scoped: HashMap<NameKey<'s>, SymbolId>,
    scope: ScopeId,
    /// If present, any other name that starts with `.` is an ordinary one.
    only_locals: Option<HashSet<&'s [u8]>>,
    /// Names that start with `_`, and are local all the same.
    underscore_locals: HashSet<&'s [u8]>,
    meanings: HashMap<SymbolId, Meaning>,
    /// For each label of a call, what its spelling means outside the call.
    outside_calls: Vec<(SymbolId, NameKey<'s>)>,
    /// The first symbol of each name that has been renewed.
    firsts: HashMap<&'s [u8], SymbolId>,
}

/// About how many names a source of so many bytes has. A short one is mostly declarations.
pub fn expected_names(length: usize) -> usize {
    (length / 16).clamp(32, 400).max(length / 160).min(1 << 20)
}

impl<'s> Names<'s> {
    pub fn with_only_locals(locals: impl Iterator<Item = &'s [u8]>) -> Self {
        Self { only_locals: Some(locals.collect()), ..Self::default() }
    }

    pub fn with_underscore_locals(underscore_locals: HashSet<&'s [u8]>) -> Self {
        Self { underscore_locals, ..Self::default() }
    }

    /// Makes room for a file's names at once, in place of growing the table again and again.
    pub fn expect_text(&mut self, length: usize) {
        self.globals.reserve(expected_names(length));
    }

    pub fn make_local(&mut self, name: &'s [u8]) {
        if let Some(locals) = &mut self.only_locals {
            locals.insert(name);
        }
    }

    pub fn open_scope(&mut self, scope: ScopeId) {
        self.scope = scope;
    }

    /// What the token means at this point of the source.
    #[inline]
    pub fn key(&self, name: &Token<'s>) -> NameKey<'s> {
        if name.call == CallId::NONE {
            self.key_outside_calls(name.text)
        } else {
            NameKey::OfCall(name.text, name.call)
        }
    }

    #[inline]
    fn key_outside_calls(&self, name: &'s [u8]) -> NameKey<'s> {
        let is_local = match name {
            [b'.', ..] => self.only_locals.as_ref().is_none_or(|locals| locals.contains(name)),
            [b'_', ..] => self.underscore_locals.contains(name),
            _ => false,
        };
        if is_local { NameKey::Local(name, self.scope) } else { NameKey::Global(name) }
    }

    #[inline]
    pub fn get(&self, key: NameKey<'s>) -> Option<SymbolId> {
        match key {
            NameKey::Global(name) => self.globals.get(name).copied(),
            _ => self.scoped.get(&key).copied(),
        }
    }

    /// In no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (NameKey<'s>, SymbolId)> {
        let globals = self.globals.iter().map(|(&name, &symbol)| (NameKey::Global(name), symbol));
        globals.chain(self.scoped.iter().map(|(&key, &symbol)| (key, symbol)))
    }

    pub fn is_defined(&self, module: &Module, name: &Token<'s>) -> bool {
        self.get(self.key(name)).is_some_and(|symbol| module.symbols[symbol].is_defined_here())
    }

    /// The token's symbol, which is undefined if it is new.
    #[inline(always)]
    pub fn intern(&mut self, module: &mut Module<'s>, name: &Token<'s>) -> SymbolId {
        match self.key(name) {
            NameKey::Global(text) => self.intern_global(module, text, name.span),
            key => self.intern_key(module, key, name.span),
        }
    }

    fn intern_global(&mut self, module: &mut Module<'s>, name: &'s [u8], span: Span) -> SymbolId {
        *self.globals.entry(name).or_insert_with(|| module.add_symbol(name, Value::Undefined, span))
    }

    fn intern_key(&mut self, module: &mut Module<'s>, key: NameKey<'s>, span: Span) -> SymbolId {
        let mut add = |name| module.add_symbol(name, Value::Undefined, span);
        match key {
            NameKey::Global(name) => self.intern_global(module, name, span),
            NameKey::Local(name, _) => *self.scoped.entry(key).or_insert_with(|| add(name)),
            NameKey::OfCall(name, _) => {
                let outside = self.key_outside_calls(name);
                *self.scoped.entry(key).or_insert_with(|| {
                    let symbol = add(name);
                    self.outside_calls.push((symbol, outside));
                    symbol
                })
            }
        }
    }

    /// Gives a global name that has a symbol a new one, for the lines from here on. Gives that, and its first.
    pub fn renew(&mut self, module: &mut Module<'s>, name: &Token<'s>) -> (SymbolId, SymbolId) {
        let new = module.add_symbol(name.text, Value::Undefined, name.span);
        let previous = self.globals.insert(name.text, new).unwrap_or(new);
        (new, *self.firsts.entry(name.text).or_insert(previous))
    }

    /// Frees a constant's name for the lines from here on, and says whether it was one. The uses above keep its symbol.
    pub fn forget(&mut self, module: &mut Module<'s>, name: &Token<'s>) -> Result<bool> {
        let key = self.key(name);
        let Some(id) = self.get(key).filter(|&id| module.symbols[id].is_defined_here()) else { return Ok(false) };
        if module.symbols[id].value.location().is_some() {
            let error =
                Diagnostic::error(name.span, format!("{} is a label, so it cannot be forgotten", quoted(name.text)));
            return Err(error.note(module.symbols[id].span, "it is defined here"));
        }
        module.note_use(id, name.span);
        if let NameKey::Global(name) = key {
            self.globals.remove(name);
            self.firsts.remove(name);
        } else {
            self.scoped.remove(&key);
        }
        Ok(true)
    }

    /// A use of the name in an expression.
    #[inline(always)]
    pub fn term(&mut self, module: &mut Module<'s>, name: &Token<'s>) -> Node {
        let symbol = self.intern(module, name);
        module.note_use(symbol, name.span);
        if let Value::Constant(value) = module.symbols[symbol].value {
            Node::Number(value)
        } else {
            Node::Symbol(symbol)
        }
    }

    /// `nodes` is what `body` parsed to, or nothing if that failed.
    pub fn define_constant(
        &mut self,
        module: &mut Module<'s>,
        name: &Token<'s>,
        body: &[Token<'s>],
        nodes: Option<&[Node]>,
    ) -> Result<()> {
        let meaning = self.meaning(body, nodes.unwrap_or_default());
        let id = self.intern(module, name);
        let symbol = &mut module.symbols[id];
        if symbol.is_defined_here() {
            if self.meanings.get(&id) != Some(&meaning) {
                return Err(symbol.defined_again(name.span));
            }
            let Some(nodes) = nodes else { return Ok(()) };
            return compare_repetition(module, id, nodes, name.span);
        }
        symbol.span = name.span;
        symbol.value = match nodes {
            Some(&[Node::Number(value)]) => Value::Constant(value),
            Some(nodes) => Value::Computed(module.exprs.add(nodes)),
            None => Value::Failed,
        };
        self.meanings.insert(id, meaning);
        Ok(())
    }

    fn meaning(&self, body: &[Token<'s>], nodes: &[Node]) -> Meaning {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        for token in body {
            token.kind.hash(&mut hasher);
            match token.kind {
                Kind::Name => self.key(token).hash(&mut hasher),
                Kind::String => token.text.hash(&mut hasher),
                Kind::Number | Kind::Character => token.value.hash(&mut hasher),
                _ => {}
            }
        }
        for node in nodes {
            if let Node::Here(at) = node {
                (at.fragment, at.offset).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    /// A constant from the command line.
    pub fn predefine(&mut self, module: &mut Module<'s>, name: &'s str, value: i64, diagnostics: &mut Diagnostics<'s>) {
        let file = diagnostics.sources().add_text("<command line>", format!("{name}={value}"));
        let span = Span::start_of(file, ChainId::ROOT).at(0..name.len());
        let name = Token::name(name.as_bytes(), span);
        let body = Token::new(Kind::Number, b"", span, value);
        diagnostics.report(self.define_constant(module, &name, &[body], Some(&[Node::Number(value)])));
    }

    /// The value of a condition or a count of repeats: it may use the constants above it, and no address.
    pub fn evaluate_now(
        module: &mut Module<'s>,
        nodes: &[Node],
        span: Span,
        arithmetic: &Arithmetic,
        diagnostics: &Diagnostics,
    ) -> Result<i64> {
        let modules = module.alone();
        let mut evaluator = Evaluator::new(modules, arithmetic);
        let value = evaluator.evaluate_nodes(ModuleId::new(0), nodes, |_, _| None).map_err(|fault| {
            let (name, why) = match fault.kind {
                FaultKind::Undefined(at) => (resolve(modules, at).1.name, "is not a constant defined above this line"),
                FaultKind::Unplaced(Some(at)) => {
                    (resolve(modules, at).1.name, "is an address, which cannot be used here")
                }
                FaultKind::Unplaced(None) => return Diagnostic::error(span, "the current address cannot be used here"),
                _ => return fault.diagnose(modules, span, diagnostics),
            };
            Diagnostic::error(diagnostics.sources().narrow(span, name), format!("{} {why}", quoted(name)))
        });
        // Kept, so that a long chain of constants is walked only once.
        for (at, value) in evaluator.into_constants() {
            module.symbols[at.symbol].value = value;
        }
        value
    }

    /// Call at the module's end. A label that a call's skipped lines would have defined means what it does outside.
    pub fn finish(&mut self, module: &mut Module<'s>) {
        for (symbol, outside) in std::mem::take(&mut self.outside_calls) {
            if !module.symbols[symbol].is_defined_here() {
                let outside = self.intern_key(module, outside, module.symbols[symbol].span);
                module.symbols[symbol].value = Value::Computed(module.exprs.add(&[Node::Symbol(outside)]));
            }
        }
        if let Some(notes) = &mut module.notes {
            notes.locals.extend(self.scoped.values());
        }
    }
}

/// The same words may have another value, since a name in them may have been defined again.
fn compare_repetition(module: &mut Module, id: SymbolId, nodes: &[Node], span: Span) -> Result<()> {
    match (module.symbols[id].value, nodes) {
        (Value::Constant(first), &[Node::Number(second)]) if first == second => Ok(()),
        (Value::Constant(_), &[Node::Number(_)]) => Err(changed_constant(&module.symbols[id], span)),
        (Value::Computed(first), _) if module.exprs.nodes(first) == nodes => Ok(()),
        _ => module.compare_later([&[Node::Symbol(id)], nodes], Some(id), span),
    }
}

/// The error for a repetition, at `span`, that has another value than the first definition.
pub fn changed_constant(constant: &Symbol, span: Span) -> Diagnostic {
    let message = format!("{} is defined again in the same words, but with another value", quoted(constant.name));
    Diagnostic::error(span, message).first_definition(constant.span).help("to change a constant, `#undef` it first")
}
