//! How modules meet: `.ENT` offers a name, and `.EXTN` or `.EXTD` takes it.

use foldhash::HashMap;
use index_vec::IndexSlice;

use super::Draft;
use super::five_characters::{self, ByFive};
use super::keywords::Meaning;
use super::symbols::{Role, Symbols};
use crate::object::{Module, ModuleId, SymbolId, SymbolRef, Value};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::Token;

#[derive(Clone, Copy)]
pub struct Entry<'s> {
    /// That of its definition, in upper case.
    name: &'s [u8],
    symbol: SymbolId,
    /// The last that the module gives it.
    meaning: Meaning,
    /// In the `.ENT`.
    mention: Span,
    definition: Span,
}

impl<'s> Entry<'s> {
    /// For a name of an `.ENT`, once its module is closed. An entry with a fault silences the modules that take it.
    pub fn of(
        name: &Token<'s>,
        symbols: &mut Symbols<'s>,
        module: &mut Module<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let meaning = diagnostics.report(refuse_foreign(name, symbols)).and_then(|()| {
            let found = symbols.resolve(name, symbols.now(), module, diagnostics);
            diagnostics.report(found).map(|found| found.meaning)
        });
        let symbol = symbols.find(name.text, symbols.now())?.symbol()?;
        let meaning = meaning.unwrap_or(Meaning::Failed);
        let definition = &module.symbols[symbol];
        let entry = Self { name: definition.name, symbol, meaning, mention: name.span, definition: definition.span };
        (symbols.role(symbol) != Role::External).then_some(entry)
    }
}

/// Refuses a name that has a meaning, but not as a label or a value of the module's own.
fn refuse_foreign(name: &Token, symbols: &Symbols) -> Result<()> {
    let Some(found) = symbols.find(name.text, symbols.now()) else { return Ok(()) };
    let what = match (found.symbol(), found.meaning) {
        (None, _) => "built in",
        (_, Meaning::Unbound) => "external",
        (_, Meaning::Mnemonic(_)) => "a mnemonic",
        (_, Meaning::Word(_) | Meaning::Failed) => return Ok(()),
    };
    Err(Diagnostic::error(name.span, format!("{} is {what}, so it cannot be an entry", quoted(name.text)))
        .help("`.ENT` offers the labels and values that its module defines"))
}

/// Gives each external the meaning of its entry. One that has none is an error only where it is used.
pub fn bind(drafts: &mut IndexSlice<ModuleId, [Draft]>, diagnostics: &mut Diagnostics) {
    let mut offers = Offers::default();
    for (id, draft) in drafts.iter_enumerated() {
        for &entry in &draft.entries {
            diagnostics.report(offers.add(id, entry, diagnostics));
        }
    }
    for (id, draft) in drafts.iter_mut_enumerated() {
        for external in draft.symbols.externals() {
            let symbol = &mut draft.module.symbols[external];
            let Some((owner, entry)) = offers.find(symbol.name, id) else { continue };
            if entry.name != symbol.name {
                diagnostics.push(five_characters::warning(symbol.span, entry.definition, diagnostics.sources()));
            }
            symbol.value = Value::Bound(SymbolRef { module: owner, symbol: entry.symbol });
            draft.symbols.bind(external, entry.meaning);
        }
    }
}

type Offer<'s> = (ModuleId, Entry<'s>);

#[derive(Default)]
struct Offers<'s> {
    by_name: HashMap<&'s [u8], Offer<'s>>,
    /// In the order of the modules.
    by_five: ByFive<'s, Offer<'s>>,
}

impl<'s> Offers<'s> {
    /// A module may name one entry twice.
    fn add(&mut self, module: ModuleId, entry: Entry<'s>, diagnostics: &Diagnostics) -> Result<()> {
        match self.by_name.get(entry.name) {
            None => {
                self.by_name.insert(entry.name, (module, entry));
                self.by_five.add(entry.name, (module, entry));
                Ok(())
            }
            Some(&(owner, _)) if owner == module => Ok(()),
            Some((_, first)) => {
                let name = quoted(diagnostics.sources().spelling(entry.mention));
                Err(Diagnostic::error(entry.mention, format!("{name} is an entry of two modules"))
                    .note(first.mention, "the first one offers it here")
                    .help("a name that is in no `.ENT` is private to its module"))
            }
        }
    }

    /// The entry of that name, or else the only one of another module that shares its first five characters.
    fn find(&self, name: &[u8], taker: ModuleId) -> Option<Offer<'s>> {
        if let Some(&offer) = self.by_name.get(name) {
            return Some(offer);
        }
        let sharing = self.by_five.sharing(name);
        let earlier = &sharing[..sharing.partition_point(|&(owner, _)| owner < taker)];
        let later = &sharing[sharing.partition_point(|&(owner, _)| owner <= taker)..];
        match (earlier, later) {
            (&[offer], []) | ([], &[offer]) => Some(offer),
            _ => None,
        }
    }
}
