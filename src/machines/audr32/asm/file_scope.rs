//! Names that are defined more than once.
//!
//! A compiler gives each file the same helpers and the same numbered labels, so in a file that defines a name once, a
//! use means that definition, above or below. Each inclusion counts as a file.
//!
//! Whether a file has one definition is known only at its end. So no two files share a symbol: where a file uses one
//! that another file made, it gets a stand-in of its own. When all is read, each stand-in is bound to what it means.

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use crate::machines::audr32::checks;
use crate::object::{Module, ModuleId, SymbolId, SymbolRef, Value, resolve};
use crate::source::{Diagnostic, Diagnostics, Inclusion, Span, quoted};

/// The first symbol that a name had, by which all of its symbols know it.
type NameId = SymbolId;

#[derive(Clone, Copy)]
struct Entry {
    name: NameId,
    /// The only file that uses this symbol.
    file: Inclusion,
    first_use: Option<Span>,
    /// It is a global label or a `#define`, so its name may be defined again.
    is_renewable: bool,
}

/// A name with several definitions.
struct Repeated {
    first_two: [SymbolId; 2],
    has_label: bool,
}

/// One file's definitions of a name that has several.
#[derive(Clone, Copy)]
enum Held {
    One(SymbolId),
    /// The first two.
    Several([SymbolId; 2]),
}

#[derive(Default)]
pub struct FileScopes {
    entries: IndexVec<SymbolId, Entry>,
    /// The stand-in for each symbol in each other file that uses it.
    stand_ins: HashMap<(SymbolId, Inclusion), SymbolId>,
    repeated: HashMap<NameId, Repeated>,
    held: HashMap<(NameId, Inclusion), Held>,
}

pub fn bound_to(symbol: SymbolId) -> Value {
    Value::Bound(SymbolRef { module: ModuleId::new(0), symbol })
}

/// Follows stand-ins to the symbol that they mean.
pub fn definition(module: &Module, symbol: SymbolId) -> SymbolId {
    resolve(module.alone(), SymbolRef { module: ModuleId::new(0), symbol }).0.symbol
}

impl FileScopes {
    pub fn reserve(&mut self, symbols: usize) {
        self.entries.reserve(symbols);
    }

    /// A symbol that has no entry yet is taken to belong to `file`.
    #[inline]
    fn entry(&mut self, symbol: SymbolId, file: Inclusion) -> &mut Entry {
        while self.entries.len() <= symbol.index() {
            self.entries.push(Entry { name: self.entries.next_idx(), file, first_use: None, is_renewable: false });
        }
        &mut self.entries[symbol]
    }

    /// The symbol for a use in `file`, given the latest symbol of its name.
    #[inline]
    pub fn use_in(&mut self, file: Inclusion, latest: SymbolId, span: Span, module: &mut Module) -> SymbolId {
        let entry = self.entry(latest, file);
        if entry.file != file {
            return self.stand_in(file, latest, span, module);
        }
        entry.first_use.get_or_insert(span);
        latest
    }

    fn stand_in(&mut self, file: Inclusion, latest: SymbolId, span: Span, module: &mut Module) -> SymbolId {
        let Entry { name, is_renewable, .. } = self.entries[latest];
        if module.symbols[latest].is_defined_here() && !is_renewable {
            return latest;
        }
        if let Some(&known) = self.stand_ins.get(&(latest, file)) {
            return known;
        }
        // A count cannot wait for the end, so it gets what the name means so far.
        let meant = self.own_definition(name, file).unwrap_or(latest);
        let stand_in = module.add_symbol(module.symbols[latest].name, bound_to(meant), span);
        *self.entry(stand_in, file) = Entry { name, file, first_use: Some(span), is_renewable: false };
        self.stand_ins.insert((latest, file), stand_in);
        stand_in
    }

    /// Notes a global label or a `#define`, which follows the definition `earlier`.
    #[inline]
    pub fn define(
        &mut self,
        file: Inclusion,
        name: NameId,
        symbol: SymbolId,
        earlier: Option<SymbolId>,
        module: &Module,
    ) {
        *self.entry(symbol, file) = Entry { name, file, first_use: None, is_renewable: true };
        let Some(earlier) = earlier else { return };
        let is_label = |symbol: SymbolId| module.symbols[symbol].value.location().is_some();
        if !self.repeated.contains_key(&name) {
            self.held.insert((name, self.entries[earlier].file), Held::One(earlier));
        }
        let second_definition = Repeated { first_two: [earlier, symbol], has_label: is_label(earlier) };
        self.repeated.entry(name).or_insert(second_definition).has_label |= is_label(symbol);
        let held = match self.held.get(&(name, file)) {
            None => Held::One(symbol),
            Some(&Held::One(first)) => Held::Several([first, symbol]),
            Some(&several) => several,
        };
        self.held.insert((name, file), held);
    }

    /// The first two definitions of a name that has several, not all by `#define`.
    fn rivals(&self, name: NameId) -> Option<[SymbolId; 2]> {
        self.repeated.get(&name).filter(|repeated| repeated.has_label).map(|repeated| repeated.first_two)
    }

    fn own_definition(&self, name: NameId, file: Inclusion) -> Option<SymbolId> {
        self.rivals(name)?;
        if let Held::One(own) = *self.held.get(&(name, file))? { Some(own) } else { None }
    }

    /// Binds each stand-in, and refuses the uses that have no one meaning. Call when all is read.
    pub fn bind(&self, module: &mut Module, diagnostics: &mut Diagnostics) {
        if !self.repeated.values().any(|repeated| repeated.has_label) {
            return;
        }
        // Unless its file has one of its own, a use means the latest definition above it, or else the last of all.
        for (&(latest, _), &stand_in) in &self.stand_ins {
            module.symbols[stand_in].value = bound_to(definition(module, latest));
        }
        let mut refused = HashSet::default();
        for (symbol, &Entry { name, file, first_use, .. }) in self.entries.iter_enumerated() {
            let Some((span, rivals)) = first_use.zip(self.rivals(name)) else { continue };
            let (rivals, fault) = match self.held.get(&(name, file)) {
                Some(&Held::One(own)) => {
                    if own != symbol {
                        module.symbols[symbol].value = bound_to(own);
                    }
                    continue;
                }
                Some(&Held::Several(own)) => (own, "is defined more than once in this file"),
                None => (rivals, "is defined more than once in other files"),
            };
            let is_first_in_file = refused.insert((name, file));
            if is_first_in_file {
                diagnostics.push(ambiguity(module, span, rivals, fault));
            }
        }
    }

    /// An `mf` header uses `main` and stands in no file, so that name must have only one definition.
    pub fn check_entry(&self, main: SymbolId, module: &Module, diagnostics: &mut Diagnostics) {
        if let Some(rivals) = self.entries.get(main).and_then(|entry| self.rivals(entry.name)) {
            let fault = "is defined more than once, and an mf file starts there";
            diagnostics.push(ambiguity(module, module.symbols[main].span, rivals, fault));
        }
    }
}

fn ambiguity(module: &Module, span: Span, [first, second]: [SymbolId; 2], fault: &str) -> Diagnostic {
    let message = format!("{} {fault}", quoted(module.symbols[first].name));
    let mut error =
        Diagnostic::named(&checks::REDEFINITION, span, message).first_definition(module.symbols[first].span);
    if module.symbols[second].span != span {
        error = error.note(module.symbols[second].span, "the second");
    }
    error.help("give the one that is meant a name of its own; a name that starts with `.` is local to its routine")
}
