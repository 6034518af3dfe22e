//! What the DCPU-16's linker knows of a module beyond the shared model.

pub mod entry;

use std::ops::Range;

use index_vec::IndexVec;

use self::entry::Entry;
use crate::link::{Layout, Plan, Step};
use crate::object::{Evaluator, Expr, FragmentId, FragmentRef, Module, ModuleId, Shape, SymbolId};
use crate::source::{FileId, Span};
use crate::syntax::{NameKey, Names};

/// The names of sections. Only in an overlay does it matter which a statement is in.
pub const TEXT: &[u8] = b"text";
pub const DATA: &[u8] = b"data";

pub type Outlines<'s> = IndexVec<ModuleId, Outline<'s>>;

#[derive(Default)]
pub struct Outline<'s> {
    /// Absent for a module that the linker made.
    pub file: Option<FileId>,
    pub names: Names<'s>,
    /// In order. The last is [`Form::End`].
    pub statements: Vec<Statement>,
    /// In order of definition.
    pub labels: Vec<Label<'s>>,
    pub redefinitions: Vec<Redefinition<'s>>,
    /// The labels named `_end`, which are no symbols, each with the fragment that it stands before.
    pub end_labels: Vec<(FragmentId, Span)>,
    /// One of those is not a macro body's.
    pub has_own_end_label: bool,
    /// A label that starts with `_` is defined twice, macro bodies aside.
    pub repeats_underscore_label: bool,
    /// The labels that `.hidden` has made private, in the order of the directives.
    pub hidden: Vec<SymbolId>,
    /// The names after `.keep`.
    pub kept: Vec<(Expr, Span)>,
    /// Spellings such as `Pop` and `peek` that were taken for keywords, since no symbol was known to have them.
    pub soft_keywords: Vec<&'s [u8]>,
    /// The labels and constants that are spelt like registers.
    pub masked_names: Vec<MaskedName<'s>>,
    /// Names straight after a unary minus, which must not turn out to be labels.
    pub negated: Vec<(SymbolId, Span)>,
    /// Some literal is added to PC or taken from it, other than in `sub pc, 1`.
    pub has_relative_jump: bool,
    pub has_origin: bool,
    /// One for each of the module's assertions.
    pub assertion_places: Vec<AssertionPlace>,
    /// Filled only for a report.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
pub struct Label<'s> {
    pub symbol: SymbolId,
    pub key: NameKey<'s>,
    /// The fragment of the statement that this definition stands before.
    pub fragment: FragmentId,
    pub span: Span,
}

impl Label<'_> {
    pub fn is_global(&self) -> bool {
        matches!(self.key, NameKey::Global(_))
    }
}

/// A label that the module has defined before.
pub struct Redefinition<'s> {
    pub label: Label<'s>,
    pub earlier: FragmentId,
    pub earlier_span: Span,
}

/// A name that no operand can reach, since a register masks it.
#[derive(Clone, Copy)]
pub struct MaskedName<'s> {
    pub key: NameKey<'s>,
    pub symbol: SymbolId,
    pub definition: Span,
}

pub struct AssertionPlace {
    /// The statement above the assertion, if that is in the same section.
    pub after: Option<Statement>,
}

/// A statement, or a run of them, has a fragment of its own, and its labels name the start of that.
#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub fragment: FragmentId,
    pub form: Form,
}

impl Statement {
    /// Adds it to a plan, in its shortest form.
    #[inline]
    pub fn plan(&self, module: ModuleId, plan: &mut Plan) {
        let at = FragmentRef { module, fragment: self.fragment };
        match self.form {
            Form::Relaxable(_) => plan.extend([Step::Skip(at), Step::Put(short_form_of(at))]),
            _ => plan.push(Step::Put(at)),
        }
    }

    /// The addresses of its words, in whichever form the layout has it.
    pub fn extent(&self, module: ModuleId, layout: &Layout) -> Option<Range<i64>> {
        let at = FragmentRef { module, fragment: self.fragment };
        let extent = |at| {
            let placed = layout.get(at)?;
            Some(placed.address.0..(placed.address + placed.size?).0)
        };
        match self.form {
            Form::Relaxable(_) => extent(at).or_else(|| extent(short_form_of(at))),
            _ => extent(at),
        }
    }
}

/// The second fragment of a [`Form::Relaxable`].
#[inline]
pub fn short_form_of(long: FragmentRef) -> FragmentRef {
    FragmentRef { fragment: long.fragment + 1, ..long }
}

/// Whether the fragment takes room in some layout. `module` is the one with the number `id`.
pub fn may_have_words(module: &Module, id: ModuleId, fragment: FragmentId, evaluator: &mut Evaluator) -> bool {
    match module.fragments[fragment].shape {
        Shape::Repeated(count) => !matches!(evaluator.evaluate(id, count, |_, _| None), Ok(0)),
        _ => !module.bytes_of(fragment).is_empty(),
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// An instruction whose literal waits for the layout to say if it is short. It is assembled both ways:
    /// long in its own fragment, and short in the next.
    Relaxable(Expr),
    Instruction,
    /// Items or a fill.
    Data,
    /// Items and then a zero, which nothing reads past.
    TerminatedData,
    Origin,
    /// No words: it holds the labels after the last statement.
    End,
}
