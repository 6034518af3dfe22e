//! The labels and constants of one module, and which words are registers in spite of them.

use foldhash::{HashMap, HashSet};

use super::faults::instructions::register_as_name;
use super::namesakes::{Namesakes, always_masks};
use super::outline::{Label, MaskedName, Outline, Redefinition};
use super::prescan::Prescan;
use super::underscores;
use crate::machines::dcpu16::checks;
use crate::machines::dcpu16::isa::{END_SYMBOL, Register};
use crate::object::{Location, Module, Node, SymbolId, Value, Visibility};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Result, quoted};
use crate::syntax::{CallId, Kind, NameKey, Names, ScopeId, Token};
use crate::target::Define;

const LABELS: Limit = Limit { max: 2_000_000, unit: "labels in a module" };
const SCOPED_BYTES: Limit = Limit { max: 128 << 20, unit: "bytes of local names that are joined to their owner's" };

pub struct Symbols<'s> {
    /// Only the lists that are about names are filled here.
    outline: Outline<'s>,
    /// Known only at a second reading.
    namesakes: Namesakes<'s>,
    /// Then `_end` is a label like any other.
    has_underscore_locals: bool,
    /// The names that are to be hidden, once the module has defined its labels.
    to_hide: Vec<Token<'s>>,
    is_relaxed: bool,
    /// Under `--relaxed`, the spellings of the constants so far, by their lower case.
    spellings: HashMap<Vec<u8>, HashSet<&'s [u8]>>,
    scoped_bytes: u64,
}

impl<'s> Symbols<'s> {
    pub fn new(Prescan { namesakes, underscore_locals }: Prescan<'s>, is_relaxed: bool) -> Self {
        Self {
            has_underscore_locals: !underscore_locals.is_empty(),
            outline: Outline { names: Names::with_underscore_locals(underscore_locals), ..Outline::default() },
            namesakes,
            to_hide: Vec::new(),
            is_relaxed,
            spellings: HashMap::default(),
            scoped_bytes: 0,
        }
    }

    /// Adds the constants of the command line.
    pub fn predefine(&mut self, defines: &'s [Define], module: &mut Module<'s>, diagnostics: &mut Diagnostics<'s>) {
        for define in defines {
            self.outline.names.predefine(module, &define.name, define.value, diagnostics);
            let name = define.name.as_bytes();
            if let Some(symbol) = self.outline.names.get(NameKey::Global(name)) {
                self.note_constant(&Token::name(name, module.symbols[symbol].span), module);
            }
        }
    }

    /// Makes room for the names of so much source, in place of growing the table again and again.
    pub fn expect_text(&mut self, length: usize) {
        self.outline.names.expect_text(length);
    }

    /// The register that a word names here.
    #[inline(always)]
    pub fn register(&mut self, word: &Token<'s>, module: &Module) -> Option<Register> {
        let register = Register::named(word.keyword())?;
        if word.text.len() == 1 { Some(register) } else { self.special_register(register, word, module) }
    }

    /// Some spellings are registers only where no symbol has them.
    fn special_register(&mut self, register: Register, word: &Token<'s>, module: &Module) -> Option<Register> {
        (always_masks(register, word) || self.claim_as_keyword(word, module)).then_some(register)
    }

    /// Whether no symbol has this spelling. That may turn out wrong, so the claim is noted for a second reading.
    pub fn claim_as_keyword(&mut self, word: &Token<'s>, module: &Module) -> bool {
        if word.call != CallId::NONE || self.namesakes.symbols.contains(&word.text) || self.is_defined(word, module) {
            return false;
        }
        if !self.outline.soft_keywords.contains(&word.text) {
            self.outline.soft_keywords.push(word.text);
        }
        true
    }

    /// Warns of each register among an instruction's operands that masks a name, once for each name.
    #[inline]
    pub fn warn_of_masked_names(&mut self, operands: &[Token<'s>], diagnostics: &mut Diagnostics) {
        if !self.namesakes.masked.is_empty() {
            self.warn_of_each_masked_name(operands, diagnostics);
        }
    }

    #[cold]
    fn warn_of_each_masked_name(&mut self, operands: &[Token<'s>], diagnostics: &mut Diagnostics) {
        for name in operands.iter().filter(|token| token.kind == Kind::Name) {
            if let Some(definition) = self.namesakes.masked.remove(&self.outline.names.key(name)) {
                diagnostics.push(register_as_name(name, definition));
            }
        }
    }

    /// A use of the name in an expression.
    #[inline(always)]
    pub fn term(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> Node {
        self.outline.names.term(module, name)
    }

    /// The name's symbol, which is undefined if it is new.
    pub fn intern(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> SymbolId {
        self.outline.names.intern(module, name)
    }

    pub fn get(&self, name: &Token<'s>) -> Option<SymbolId> {
        self.outline.names.get(self.outline.names.key(name))
    }

    pub fn is_defined(&self, name: &Token<'s>, module: &Module) -> bool {
        self.outline.names.is_defined(module, name)
    }

    /// Under `--relaxed`, the one constant above that an undefined name spells in another case.
    pub fn constant_in_any_case(&self, wanted: SymbolId, module: &Module) -> Option<SymbolId> {
        let wanted = &module.symbols[wanted];
        if wanted.is_defined_here() {
            return None;
        }
        let spellings = self.spellings.get(&wanted.name.to_ascii_lowercase())?;
        let visible = spellings.iter().filter_map(|spelling| self.get(&Token::name(spelling, wanted.span)));
        let mut defined = visible.filter(|&symbol| module.symbols[symbol].is_defined_here());
        let first = defined.next()?;
        defined.next().is_none().then_some(first)
    }

    /// A label may be defined again. Whether that is a fault depends on its uses, which only the linker knows.
    pub fn define_label(&mut self, name: &Token<'s>, at: Location, module: &mut Module<'s>) -> Result<()> {
        if name.text == END_SYMBOL && !self.has_underscore_locals {
            if name.call == CallId::NONE {
                self.outline.repeats_underscore_label |= self.outline.has_own_end_label;
                self.outline.has_own_end_label = true;
            }
            self.outline.end_labels.push((at.fragment, name.span));
            return LABELS.check(self.outline.end_labels.len() as u64, name.span);
        }
        let key = self.outline.names.key(name);
        let id = self.outline.names.intern(module, name);
        let symbol = &mut module.symbols[id];
        let label = Label { symbol: id, key, fragment: at.fragment, span: name.span };
        if let Some(Location { fragment: earlier, .. }) = symbol.value.location() {
            self.outline.redefinitions.push(Redefinition { label, earlier, earlier_span: symbol.span });
            self.outline.repeats_underscore_label |= underscores::global_name(key).is_some();
        } else if symbol.is_defined_here() {
            return Err(symbol.defined_again(name.span));
        }
        symbol.value = Value::At(at);
        symbol.span = name.span;
        if let NameKey::Global(_) = key {
            symbol.visibility = Visibility::Public;
            self.outline.names.open_scope(ScopeId::under(id));
        }
        self.outline.labels.push(label);
        self.note_if_masked(name, module);
        if let NameKey::Local(local, scope) = key
            && let Some(owner) = scope.owner()
        {
            let length = module.symbols[owner].name.len() + local.len();
            SCOPED_BYTES.spend(&mut self.scoped_bytes, length as u64, name.span)?;
        }
        LABELS.check(self.outline.labels.len() as u64, name.span)
    }

    /// `nodes` is what `body` parsed to, or nothing if that failed.
    pub fn define_constant(
        &mut self,
        name: &Token<'s>,
        body: &[Token<'s>],
        nodes: Option<&[Node]>,
        module: &mut Module<'s>,
    ) -> Result<()> {
        self.outline.names.define_constant(module, name, body, nodes)?;
        self.note_constant(name, module);
        Ok(())
    }

    /// Gives an undefined name a definition that has failed, so that its uses draw no message.
    pub fn silence(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> Result<()> {
        if self.is_defined(name, module) {
            return Ok(());
        }
        self.outline.names.define_constant(module, name, &[], None)
    }

    pub fn forget(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> Result<()> {
        self.outline.names.forget(module, name)?;
        Ok(())
    }

    pub fn hide(&mut self, name: &Token<'s>) {
        self.to_hide.push(*name);
    }

    /// Keeps a label from being removed as unused.
    pub fn keep(&mut self, name: &Token<'s>, module: &mut Module<'s>) {
        let term = self.term(name, module);
        self.outline.kept.push((module.exprs.add(&[term]), name.span));
    }

    fn note_constant(&mut self, name: &Token<'s>, module: &mut Module<'s>) {
        self.note_if_masked(name, module);
        if self.is_relaxed {
            self.spellings.entry(name.text.to_ascii_lowercase()).or_default().insert(name.text);
        }
    }

    /// `name` has just been defined.
    #[inline]
    fn note_if_masked(&mut self, name: &Token<'s>, module: &mut Module<'s>) {
        if Register::named(name.keyword()).is_some_and(|register| always_masks(register, name)) {
            let key = self.outline.names.key(name);
            let symbol = self.intern(name, module);
            self.outline.masked_names.push(MaskedName { key, symbol, definition: name.span });
        }
    }

    /// Gives an outline that has all that is about names. Call when all is read.
    pub fn finish(mut self, module: &mut Module<'s>, diagnostics: &mut Diagnostics) -> Outline<'s> {
        self.outline.names.finish(module);
        // After a fatal error some lines are unread, so a label that seems to be missing may not be.
        if !diagnostics.has_fatal_error() {
            self.hide_labels(module, diagnostics);
        }
        self.outline
    }

    fn hide_labels(&mut self, module: &mut Module<'s>, diagnostics: &mut Diagnostics) {
        for name in &self.to_hide {
            let label = self.outline.names.get(NameKey::Global(name.text));
            let Some(label) = label.filter(|&label| module.symbols[label].value.location().is_some()) else {
                let message = format!("this module has no global label {} to hide", quoted(name.text));
                diagnostics.push(Diagnostic::named(&checks::NOTHING_TO_HIDE, name.span, message));
                continue;
            };
            module.note_use(label, name.span);
            if module.symbols[label].visibility == Visibility::Public {
                module.symbols[label].visibility = Visibility::Private;
                self.outline.hidden.push(label);
            }
        }
    }
}
