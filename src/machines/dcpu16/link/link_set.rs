//! The modules of a program, each with its outline.

use foldhash::HashSet;
use index_vec::IndexVec;

use super::full_names::{self, FullNames};
use super::sequence::Sequence;
use crate::link::{Linker, Plan, Step};
use crate::machines::dcpu16::asm::GRAMMAR;
use crate::machines::dcpu16::asm::outline::{Form, Label, Outline, Outlines, Statement, TEXT};
use crate::machines::dcpu16::isa::END_SYMBOL;
use crate::object::{Address, Expr, Module, ModuleId, Modules, Shape, SymbolRef, Unit, Value, Visibility, resolve};
use crate::source::{ChainId, Sources, Span};
use crate::syntax::{NameKey, Token};

pub struct LinkSet<'s> {
    pub modules: IndexVec<ModuleId, Module<'s>>,
    pub outlines: Outlines<'s>,
    /// The module that has no words, and defines `_end`.
    /// The modules before it are the user's, and any after it is the pager.
    pub end: ModuleId,
    pub has_short_literals: bool,
}

impl<'s> LinkSet<'s> {
    pub fn new(assembled: Vec<(Module<'s>, Outline<'s>)>, has_short_literals: bool, sources: &'s Sources) -> Self {
        let (modules, outlines): (IndexVec<ModuleId, _>, _) =
            assembled.into_iter().chain([end_module(sources)]).unzip();
        let mut set = Self { end: modules.last_idx(), modules, outlines, has_short_literals };
        if set.has_origin() {
            set.mark_labelled_origins();
        }
        set
    }

    pub fn has_origin(&self) -> bool {
        self.outlines.iter().any(|outline| outline.has_origin)
    }

    /// A label just before an origin marks code that moves itself. It may end the module before.
    fn mark_labelled_origins(&mut self) {
        let mut follows_label = false;
        for (module, outline) in self.modules.iter_mut().zip(&self.outlines) {
            for statement in &outline.statements {
                follows_label |=
                    outline.labels.binary_search_by_key(&statement.fragment, |label| label.fragment).is_ok();
                if let Shape::Origin(origin) = &mut module.fragments[statement.fragment].shape {
                    origin.has_load_label = follows_label;
                    origin.loads_in_place |= follows_label;
                }
                follows_label &= matches!(statement.form, Form::Origin | Form::End);
            }
        }
    }

    /// What the statements and assertions name, directly or through constants, whether or not they stay.
    pub fn used_symbols(&self) -> HashSet<SymbolRef> {
        let mut names = Vec::new();
        for (id, module) in self.modules.iter_enumerated() {
            let values = module.fixups.iter().map(|fixup| fixup.expr);
            let sizes = module.fragments.iter().filter_map(|fragment| fragment.shape.expr());
            let conditions = module.assertions.iter().map(|assertion| assertion.condition);
            let kept = self.outlines[id].kept.iter().map(|&(name, _)| name);
            let all = values.chain(sizes).chain(conditions).chain(kept);
            names.extend(all.flat_map(|expr| names_in(&self.modules, id, expr)));
        }
        definitions_behind(&self.modules, names)
    }

    pub fn linker(&self) -> Linker<'_, 's> {
        Linker { modules: &self.modules, arithmetic: &GRAMMAR.arithmetic }
    }

    pub fn sequence(&self) -> Sequence<'_, 's> {
        Sequence::new(self.linker(), &self.outlines)
    }

    /// The names that reports and symbol files print, for each label.
    pub fn full_names(&self, sources: &Sources) -> FullNames {
        self.modules
            .iter()
            .zip(&self.outlines)
            .map(|(module, outline)| full_names::of_module(module, outline, sources))
            .collect()
    }

    /// Every statement in order, each in its shortest form.
    pub fn plan(&self, base: Address) -> Plan {
        let mut plan = Vec::with_capacity(1 + self.modules.iter().map(|module| module.fragments.len()).sum::<usize>());
        plan.push(Step::Segment(Some(base)));
        for (module, outline) in self.outlines.iter_enumerated() {
            for statement in &outline.statements {
                statement.plan(module, &mut plan);
            }
        }
        plan
    }
}

fn names_in(modules: &Modules, module: ModuleId, expr: Expr) -> impl Iterator<Item = SymbolRef> {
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

fn end_module(sources: &Sources) -> (Module<'_>, Outline<'_>) {
    let span = Span::start_of(sources.add_text("[none]", END_SYMBOL), ChainId::ROOT).at(0..END_SYMBOL.len());
    let mut module = Module::new(Unit::Word, false);
    let mut outline = Outline::default();
    let section = module.add_section(TEXT);
    let fragment = module.add_fragment(section, Shape::Fixed, span);
    let symbol = outline.names.intern(&mut module, &Token::name(END_SYMBOL, span));
    module.symbols[symbol].value = Value::At(fragment.into());
    module.symbols[symbol].visibility = Visibility::Public;
    outline.labels.push(Label { symbol, key: NameKey::Global(END_SYMBOL), fragment, span });
    outline.statements.push(Statement { fragment, form: Form::End });
    (module, outline)
}
