//! What the names of one module mean.
//!
//! `=` may be repeated, so a name has a history, and each use says at which [`Moment`] it stands.
//!
//! The first pass knows only the definitions above. A name that has none may still have a meaning: a device, say, or
//! another name with the same first five characters. But a definition below would win over those. So such a use is a
//! guess, which is checked when the module closes.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use super::five_characters::{self, ByFive};
use super::keywords::{self, DIRECTIVES, Directive, Meaning, built_in};
use super::value::{Value, Word};
use crate::machines::nova::asm::hints::other_cpu_hint;
use crate::machines::nova::isa::spelling::{in_capitals, mnemonic_names};
use crate::machines::nova::isa::{Cpu, DEVICES, SKIPS};
use crate::object::{self, Location, Module, SymbolId, not_defined_above};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Hint, Result, Sources, Span, near_name_fix, quoted};
use crate::syntax::Token;

const DEFINITIONS: Limit = Limit { max: 1_500_000, unit: "definitions in a module" };
/// Only a mnemonic of this length takes flags.
const STEM_LENGTH: usize = 3;

/// How many definitions lie above a point of the module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(u64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Label,
    /// It has a bare `=`.
    Variable,
    /// It has only definers, so a built-in name keeps its meaning above the first of them.
    Replacement,
    External,
    /// It has been reported as undefined.
    Missing,
}

struct Name {
    role: Role,
    /// Never empty.
    history: Vec<(Moment, Meaning)>,
}

#[derive(Clone, Copy)]
pub struct Found {
    pub meaning: Meaning,
    way: Way,
}

/// How a name comes by its meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Defined(SymbolId),
    /// It is this mnemonic, with flags.
    Flagged(SymbolId),
    BuiltIn,
    ByFive(SymbolId),
}

impl Found {
    pub fn symbol(self) -> Option<SymbolId> {
        match self.way {
            Way::Defined(symbol) | Way::Flagged(symbol) | Way::ByFive(symbol) => Some(symbol),
            Way::BuiltIn => None,
        }
    }
}

pub struct Symbols<'s> {
    sources: &'s Sources,
    cpu: Cpu,
    /// By their names in upper case.
    ids: HashMap<&'s [u8], SymbolId>,
    /// One for each symbol of the module.
    names: IndexVec<SymbolId, Name>,
    by_five: ByFive<'s, SymbolId>,
    now: Moment,
    /// The first guess at each name. None once the module is closed.
    guesses: Option<Vec<(Token<'s>, Moment, Way)>>,
    guessed: HashSet<&'s [u8]>,
}

pub fn upper_case(name: &[u8]) -> Cow<'_, [u8]> {
    if name.iter().any(u8::is_ascii_lowercase) { name.to_ascii_uppercase().into() } else { name.into() }
}

impl<'s> Symbols<'s> {
    pub fn new(cpu: Cpu, sources: &'s Sources) -> Self {
        Self {
            sources,
            cpu,
            ids: HashMap::default(),
            names: IndexVec::new(),
            by_five: ByFive::default(),
            now: Moment(0),
            guesses: Some(Vec::new()),
            guessed: HashSet::default(),
        }
    }

    pub fn now(&self) -> Moment {
        self.now
    }

    pub fn role(&self, symbol: SymbolId) -> Role {
        self.names[symbol].role
    }

    pub fn define_label(
        &mut self,
        name: &Token<'s>,
        value: Value,
        at: Location,
        module: &mut Module<'s>,
    ) -> Result<()> {
        let symbol = self.define(name, Role::Label, Meaning::Word(Word::data(value)), module)?;
        module.symbols[symbol].value = object::Value::At(at);
        Ok(())
    }

    /// Debug information shows the last value that a name is given.
    pub fn assign(&mut self, name: &Token<'s>, role: Role, meaning: Meaning, module: &mut Module<'s>) -> Result<()> {
        let symbol = self.define(name, role, meaning, module)?;
        module.symbols[symbol].value = match meaning {
            Meaning::Word(word) => object::Value::Constant(word.value.number.into()),
            Meaning::Mnemonic(mnemonic) => object::Value::Constant(mnemonic.word.into()),
            Meaning::Unbound | Meaning::Failed => object::Value::Failed,
        };
        Ok(())
    }

    pub fn declare_external(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> Result<()> {
        let symbol = self.define(name, Role::External, Meaning::Unbound, module)?;
        module.note_use(symbol, name.span);
        Ok(())
    }

    pub fn externals(&self) -> Vec<SymbolId> {
        self.names.indices().filter(|&symbol| self.role(symbol) == Role::External).collect()
    }

    /// Gives an external its meaning, in all of the module.
    pub fn bind(&mut self, external: SymbolId, meaning: Meaning) {
        self.names[external].history = vec![(Moment(0), meaning)];
    }

    fn define(&mut self, name: &Token<'s>, role: Role, meaning: Meaning, module: &mut Module<'s>) -> Result<SymbolId> {
        let reserved = keywords::reserved_as(name).filter(|_| role != Role::Replacement);
        if let Some(what) = Directive::of(name).map(|_| "a directive").or(reserved) {
            return Err(Diagnostic::error(
                name.span,
                format!("{} is {what}, so it cannot be a name", quoted(name.text)),
            ));
        }
        let symbol = match self.ids.get(&*upper_case(name.text)) {
            Some(&symbol) => {
                self.define_again(symbol, name, role, module.symbols[symbol].span)?;
                module.note_use(symbol, name.span);
                symbol
            }
            None => self.add(name, role, module),
        };
        self.names[symbol].history.push((self.now, meaning));
        DEFINITIONS.spend(&mut self.now.0, 1, name.span)?;
        Ok(symbol)
    }

    fn define_again(&mut self, symbol: SymbolId, name: &Token, role: Role, first: Span) -> Result<()> {
        match (self.role(symbol), role) {
            (Role::Replacement, Role::Variable) => self.names[symbol].role = Role::Variable,
            (Role::Variable | Role::Replacement, Role::Variable | Role::Replacement) => {}
            (Role::External, Role::External) => {}
            (Role::External, _) | (_, Role::External) => {
                let message = format!("{} is both external and defined in this module", quoted(name.text));
                return Err(Diagnostic::error(name.span, message)
                    .note(first, "it is first named here")
                    .help("`.ENT` offers a name to other modules; `.EXTN` and `.EXTD` take one from them"));
            }
            _ => return Err(Diagnostic::defined_twice(&quoted(name.text), name.span, first)),
        }
        Ok(())
    }

    fn add(&mut self, name: &Token<'s>, role: Role, module: &mut Module<'s>) -> SymbolId {
        let key = match upper_case(name.text) {
            Cow::Borrowed(key) => key,
            Cow::Owned(key) => self.sources.keep(key),
        };
        let symbol = module.add_symbol(key, object::Value::Undefined, name.span);
        self.names.push(Name { role, history: Vec::with_capacity(1) });
        self.ids.insert(key, symbol);
        if role != Role::Missing {
            self.by_five.add(key, symbol);
        }
        symbol
    }

    /// A use of a name. It gives a word or a mnemonic, or else an error.
    pub fn resolve(
        &mut self,
        name: &Token<'s>,
        moment: Moment,
        module: &mut Module<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Found> {
        let Some(found) = self.find(name.text, moment) else { return Err(self.undefined(name, module, diagnostics)) };
        if let Some(guesses) = &mut self.guesses
            && !matches!(found.way, Way::Defined(_))
            && self.guessed.insert(name.text)
        {
            DEFINITIONS.check(guesses.len() as u64, name.span)?;
            guesses.push((*name, moment, found.way));
        }
        let Some(symbol) = found.symbol() else { return Ok(found) };
        module.note_use(symbol, name.span);
        let definition = module.symbols[symbol].span;
        if found.way == Way::ByFive(symbol) {
            diagnostics.push(five_characters::warning(name.span, definition, self.sources));
        }
        match found.meaning {
            Meaning::Word(_) | Meaning::Mnemonic(_) => Ok(found),
            Meaning::Failed => Err(Diagnostic::already_reported()),
            Meaning::Unbound => Err(self.unbound(symbol, name).note(definition, "it is declared here")),
        }
    }

    pub fn find(&self, name: &[u8], moment: Moment) -> Option<Found> {
        let name = &*upper_case(name);
        let own = built_in(name, self.cpu);
        let defined = || {
            let symbol = *self.ids.get(name)?;
            Some(Found { meaning: self.meaning_at(symbol, moment, own.is_some())?, way: Way::Defined(symbol) })
        };
        let flagged = || {
            let (stem, letters) = name.split_at_checked(STEM_LENGTH)?;
            let symbol = *self.ids.get(stem)?;
            let is_built_in = own.or(built_in(stem, self.cpu)).is_some();
            let Meaning::Mnemonic(mnemonic) = self.meaning_at(symbol, moment, is_built_in)? else { return None };
            Some(Found { meaning: Meaning::Mnemonic(mnemonic.with_flags(letters)?), way: Way::Flagged(symbol) })
        };
        let by_five = || {
            let &[symbol] = self.by_five.sharing(name) else { return None };
            Some(Found { meaning: self.meaning_at(symbol, moment, false)?, way: Way::ByFive(symbol) })
        };
        defined().or_else(flagged).or(own.map(|meaning| Found { meaning, way: Way::BuiltIn })).or_else(by_five)
    }

    /// The nearest definition above, or else the last. Nothing where a built-in name has not been replaced yet.
    fn meaning_at(&self, symbol: SymbolId, moment: Moment, is_built_in: bool) -> Option<Meaning> {
        let Name { role, history } = &self.names[symbol];
        let above = &history[..history.partition_point(|&(defined, _)| defined < moment)];
        let last = history.last().filter(|_| !is_built_in || *role != Role::Replacement);
        above.last().or(last).map(|&(_, meaning)| meaning)
    }

    /// Ends the first pass. From here on, a use sees the whole module.
    pub fn close(&mut self, module: &Module, diagnostics: &mut Diagnostics) {
        for (name, moment, guess) in self.guesses.take().unwrap_or_default() {
            let found = self.find(name.text, moment);
            if found.is_some_and(|found| found.way == guess) {
                continue;
            }
            let error = not_defined_above(name.text, name.span);
            diagnostics.push(match found.and_then(Found::symbol) {
                Some(symbol) => {
                    error.note(module.symbols[symbol].span, "this gives it its meaning in the whole module")
                }
                None => self.with_rivals(error, &name, module),
            });
        }
    }

    fn unbound(&mut self, external: SymbolId, name: &Token) -> Diagnostic {
        let shown = quoted(name.text);
        if self.guesses.is_some() {
            return Diagnostic::error(name.span, format!("{shown} is external, so its value is not known here"))
                .help("`=` and the directives take only names that the module defines above");
        }
        self.bind(external, Meaning::Failed);
        Diagnostic::error(name.span, format!("{shown} is external, and no other module offers it"))
            .help("the module that defines it must be among the inputs, and name it in an `.ENT`")
    }

    /// A name that the whole module lacks is reported only at its first use.
    fn undefined(&mut self, name: &Token<'s>, module: &mut Module<'s>, diagnostics: &Diagnostics) -> Diagnostic {
        let hint = diagnostics.wants_hints().then(|| self.hint(name.text)).flatten();
        if self.guesses.is_some() {
            return self.with_rivals(not_defined_above(name.text, name.span).hint(hint), name, module);
        }
        let symbol = self.add(name, Role::Missing, module);
        self.bind(symbol, Meaning::Failed);
        let error = Diagnostic::error(name.span, format!("{} is not defined", quoted(name.text)));
        self.with_rivals(error.of_undefined_name().hint(hint), name, module)
    }

    fn with_rivals(&self, error: Diagnostic, name: &Token, module: &Module) -> Diagnostic {
        let Some(rivals) = self.by_five.sharing(&upper_case(name.text)).first_chunk() else { return error };
        five_characters::with_rivals(error, rivals.map(|symbol| module.symbols[symbol].span))
    }

    /// What an unknown name may have been meant for.
    pub fn hint(&self, name: &[u8]) -> Option<Hint> {
        let name = &*upper_case(name);
        let own = self.ids.iter().filter(|&(_, &symbol)| self.role(symbol) != Role::Missing).map(|(&name, _)| name);
        let others = DEVICES.keys().chain(SKIPS.keys()).chain(DIRECTIVES.keys());
        let built_in = mnemonic_names().chain(others.map(in_capitals));
        other_cpu_hint(name)
            .map(Hint::from)
            .or_else(|| near_name_fix(name, own))
            .or_else(|| near_name_fix(name, built_in))
    }
}
