//! The modules of a program, each with its outline.

use foldhash::HashMap;
use index_vec::IndexVec;

use super::GRAMMAR;
use super::assembler::END_SYMBOL;
use super::bind::{Outlines, full_names};
use super::outline::{Form, Label, Outline, Statement, TEXT};
use super::sequence::Sequence;
use crate::link::{Linker, Plan, Step};
use crate::object::{Address, Module, ModuleId, Shape, SymbolId, Unit, Value, Visibility};
use crate::source::{ChainId, Sources, Span};
use crate::syntax::{NameKey, Token};

pub type FullNames = IndexVec<ModuleId, HashMap<SymbolId, Vec<u8>>>;

pub struct LinkSet<'s> {
    pub modules: IndexVec<ModuleId, Module<'s>>,
    pub outlines: Outlines<'s>,
    /// Has no words, and defines `_end`. The modules before it are the user's, and any after it is the pager.
    pub end: ModuleId,
}

impl<'s> LinkSet<'s> {
    pub fn new(assembled: impl Iterator<Item = (Module<'s>, Outline<'s>)>, sources: &'s Sources) -> Self {
        let (modules, outlines): (IndexVec<ModuleId, _>, _) = assembled.chain([end_module(sources)]).unzip();
        Self { end: modules.last_idx(), modules, outlines }
    }

    pub fn linker(&self) -> Linker<'_, 's> {
        Linker { modules: &self.modules, arithmetic: &GRAMMAR.arithmetic }
    }

    pub fn sequence(&self) -> Sequence<'_, 's> {
        Sequence::new(self.linker(), &self.outlines)
    }

    /// The names that reports and symbol files print, for each label.
    pub fn full_names(&self, sources: &Sources) -> FullNames {
        self.modules.indices().map(|module| full_names(module, &self.modules, &self.outlines, sources)).collect()
    }

    /// Every statement in order, each in its shortest form.
    pub fn plan(&self, base: Address) -> Plan {
        let mut plan = Vec::with_capacity(1 + self.modules.iter().map(|module| module.fragments.len()).sum::<usize>());
        plan.push(Step::Segment(Some(base)));
        for (module, outline) in self.outlines.iter_enumerated() {
            outline.statements.iter().for_each(|statement| statement.plan(module, &mut plan));
        }
        plan
    }
}

fn end_module(sources: &Sources) -> (Module<'_>, Outline<'_>) {
    let span = Span::start_of(sources.add_text("[none]", END_SYMBOL), ChainId::ROOT).at(0..END_SYMBOL.len());
    let (mut module, mut outline) = (Module::new(Unit::Word, false), Outline::default());
    let section = module.add_section(TEXT);
    let fragment = module.add_fragment(section, Shape::Fixed, span);
    let symbol = outline.names.intern(&mut module, &Token::name(END_SYMBOL, span));
    module.symbols[symbol].value = Value::At(fragment.into());
    module.symbols[symbol].visibility = Visibility::Public;
    outline.labels.push(Label { symbol, key: NameKey::Global(END_SYMBOL), fragment, span });
    outline.statements.push(Statement { fragment, form: Form::End });
    (module, outline)
}
