//! Which definition each undefined name means, and the full names of labels.

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use super::outline::Outline;
use crate::link::Publics;
use crate::object::{Expr, ModuleId, Modules, Symbol, SymbolId, SymbolRef, Value, Visibility, resolve};
use crate::source::{Diagnostic, Diagnostics, Sources, quoted};
use crate::syntax::{NameKey, ScopeId};

pub type Outlines<'s> = IndexVec<ModuleId, Outline<'s>>;

/// Between the parts of a full name.
const JOINT: &[u8] = b"$$";

struct Binder<'a, 's> {
    modules: &'a Modules<'s>,
    outlines: &'a Outlines<'s>,
    publics: Publics<'s>,
    sources: &'s Sources,
}

pub fn bind<'s>(
    modules: &mut Modules<'s>,
    outlines: &Outlines<'s>,
    is_relaxed: bool,
    diagnostics: &mut Diagnostics<'s>,
) {
    let mut publics = Publics::default();
    for module in modules.indices() {
        publics.add_module(modules, module, diagnostics);
    }
    let binder = Binder { modules, outlines, publics, sources: diagnostics.sources() };
    let loose = is_relaxed.then(|| LooseNames::new(modules, outlines));
    let mut bindings = Vec::new();
    for (module, outline) in outlines.iter_enumerated() {
        for (key, symbol) in
            outline.names.iter().filter(|&(_, symbol)| !modules[module].symbols[symbol].is_defined_here())
        {
            let definition = binder.find(module, key).or_else(|| loose.as_ref()?.find(module, key, modules));
            bindings.extend(definition.map(|definition| (module, symbol, definition)));
        }
    }
    for (module, symbol, definition) in bindings {
        modules[module].symbols[symbol].value = Value::Bound(definition);
    }
}

impl<'s> Binder<'_, 's> {
    fn defined(&self, module: ModuleId, key: NameKey<'s>) -> Option<SymbolRef> {
        let symbol = self.outlines[module].names.get(key)?;
        self.modules[module].symbols[symbol].is_defined_here().then_some(SymbolRef { module, symbol })
    }

    fn find(&self, module: ModuleId, key: NameKey<'s>) -> Option<SymbolRef> {
        let NameKey::Global(name) = key else { return None };
        self.publics.get(name).or_else(|| match name.rfind(b"$$.") {
            Some(joint) => {
                let owner = self.find_global(module, &name[..joint])?;
                self.defined(owner.module, NameKey::Local(&name[joint + JOINT.len()..], ScopeId::under(owner.symbol)))
            }
            None => self.find_global(module, name),
        })
    }

    /// A module may call its own hidden label by its full name.
    fn find_global(&self, module: ModuleId, name: &'s [u8]) -> Option<SymbolRef> {
        self.defined(module, NameKey::Global(name)).or_else(|| self.publics.get(name)).or_else(|| {
            name.find(JOINT)?;
            let name = name.strip_prefix(module_prefix(&self.outlines[module], self.sources).as_slice())?;
            let is_hidden = |it: &Symbol| it.visibility == Visibility::Private && it.value.location().is_some();
            self.defined(module, NameKey::Global(name)).filter(|at| is_hidden(&self.modules[module].symbols[at.symbol]))
        })
    }
}

/// Where `--relaxed` looks for a name that is not defined as it is written.
#[derive(PartialEq, Eq, Hash)]
enum Loosely {
    /// These three hold the name in lower case.
    Public(Vec<u8>),
    Private(ModuleId, Vec<u8>),
    InScope(ModuleId, ScopeId, Vec<u8>),
    InAnyScope(ModuleId, Vec<u8>),
}

struct LooseNames(HashMap<Loosely, Vec<SymbolRef>>);

impl LooseNames {
    fn new(modules: &Modules, outlines: &Outlines) -> Self {
        let mut table: HashMap<_, Vec<_>> = HashMap::default();
        for (module, outline) in outlines.iter_enumerated() {
            for (key, id) in outline.names.iter() {
                let symbol = &modules[module].symbols[id];
                let mut add = |loosely| table.entry(loosely).or_default().push(SymbolRef { module, symbol: id });
                let folded = symbol.name.to_ascii_lowercase();
                match key {
                    _ if !symbol.is_defined_here() => {}
                    NameKey::Global(_) if symbol.visibility == Visibility::Public => add(Loosely::Public(folded)),
                    NameKey::Global(_) => add(Loosely::Private(module, folded)),
                    NameKey::Local(name, scope) => {
                        add(Loosely::InScope(module, scope, folded));
                        symbol.value.location().inspect(|_| add(Loosely::InAnyScope(module, name.to_vec())));
                    }
                    NameKey::OfCall(..) => {}
                }
            }
        }
        Self(table)
    }

    fn find(&self, module: ModuleId, key: NameKey, modules: &Modules) -> Option<SymbolRef> {
        let all = |loosely| self.0.get(&loosely).map_or(&[][..], Vec::as_slice);
        let only = |found: &[SymbolRef]| if let &[only] = found { Some(only) } else { None };
        match key {
            NameKey::Global(name) => {
                let (private, public) = (
                    all(Loosely::Private(module, name.to_ascii_lowercase())),
                    all(Loosely::Public(name.to_ascii_lowercase())),
                );
                let spelling = |at| resolve(modules, at).1.name;
                match (private, public) {
                    // A private symbol masks a public one of the same spelling.
                    (&[private], &[public]) if spelling(private) == spelling(public) => Some(private),
                    (found, []) | ([], found) => only(found),
                    _ => None,
                }
            }
            NameKey::Local(name, scope) => only(all(Loosely::InScope(module, scope, name.to_ascii_lowercase())))
                .or_else(|| only(all(Loosely::InAnyScope(module, name.to_vec())))),
            NameKey::OfCall(..) => None,
        }
    }
}

/// This has had to wait until it was known which names are labels.
pub fn refuse_negated_labels(modules: &Modules, outlines: &Outlines, diagnostics: &mut Diagnostics) {
    for (module, outline) in outlines.iter_enumerated() {
        for &(symbol, span) in &outline.negated {
            let (_, symbol) = resolve(modules, SymbolRef { module, symbol });
            if symbol.value.location().is_some() {
                let error = Diagnostic::error(span, format!("the label {} cannot be negated", quoted(symbol.name)));
                diagnostics.push(error.help("if that is meant, subtract it from 0"));
            }
        }
    }
}

pub fn names_in(modules: &Modules, module: ModuleId, expr: Expr) -> impl Iterator<Item = SymbolRef> {
    modules[module].exprs.nodes(expr).iter().filter_map(move |node| Some(SymbolRef { module, symbol: node.symbol()? }))
}

/// The definitions of these names, and of all that the constants among them name.
pub fn definitions_behind(modules: &Modules, mut names: Vec<SymbolRef>) -> HashSet<SymbolRef> {
    let mut definitions = HashSet::default();
    while let Some(name) = names.pop() {
        let (at, symbol) = resolve(modules, name);
        if definitions.insert(at)
            && let Value::Computed(body) = symbol.value
        {
            names.extend(names_in(modules, at.module, body));
        }
    }
    definitions
}

/// What stands before the name of a hidden label.
fn module_prefix(outline: &Outline, sources: &Sources) -> Vec<u8> {
    let path = outline.file.map(|file| sources.name_in_outputs(file)).unwrap_or_default();
    [&path.trim_start_with(|character| character == '.').replace("/", "_"), JOINT].concat()
}

/// The names that reports and symbol files print, for each label of a module.
pub fn full_names(
    module: ModuleId,
    modules: &Modules,
    outlines: &Outlines,
    sources: &Sources,
) -> HashMap<SymbolId, Vec<u8>> {
    let (outline, mut names) = (&outlines[module], HashMap::<SymbolId, Vec<u8>>::default());
    let prefix = module_prefix(outline, sources);
    for label in &outline.labels {
        let is_public = modules[module].symbols[label.symbol].visibility == Visibility::Public;
        let name = match label.key {
            NameKey::Global(name) if is_public => name.to_vec(),
            NameKey::Local(name, scope) if let Some(owner) = scope.owner() => [&names[&owner], JOINT, name].concat(),
            NameKey::Global(name) | NameKey::Local(name, _) => [&prefix, name].concat(),
            NameKey::OfCall(name, call) => [&prefix, name, JOINT, call.0.to_string().as_bytes()].concat(),
        };
        names.insert(label.symbol, name);
    }
    names
}
