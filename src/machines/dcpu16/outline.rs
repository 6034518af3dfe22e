//! What the DCPU-16's linker knows of a module beyond the shared model.

use super::report::Entry;
use crate::link::{Plan, Step};
use crate::object::{Expr, FragmentId, FragmentRef, ModuleId, SymbolId};
use crate::source::{FileId, Span};
use crate::syntax::{NameKey, Names};

/// The names of sections. Only in an overlay does it matter which a statement is in.
pub const TEXT: &[u8] = b"text";
pub const DATA: &[u8] = b"data";

#[derive(Default)]
pub struct Outline<'s> {
    /// Absent for a module that the linker made.
    pub file: Option<FileId>,
    pub names: Names<'s>,
    /// In order. The last is [`Form::End`].
    pub statements: Vec<Statement>,
    /// In order of definition.
    pub labels: Vec<Label<'s>>,
    /// In the order of their directives.
    pub hidden: Vec<SymbolId>,
    /// The names after `.keep`.
    pub kept: Vec<(Expr, Span)>,
    /// Spellings such as `Pop` and `peek` that were taken for registers.
    pub soft_registers: Vec<&'s [u8]>,
    /// Names straight after a unary minus, which must not turn out to be labels.
    pub negated: Vec<(SymbolId, Span)>,
    /// The long literals that are added to PC or taken from it.
    pub relative_jumps: Vec<(Expr, Span)>,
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

/// How finely the assembler cuts a module into fragments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Statements,
    /// A statement of fixed size joins the one before, unless a label or `$` names it. A plain build needs no more.
    Runs,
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
            Form::Relaxable(_) => {
                plan.extend([Step::Skip(at), Step::Put(FragmentRef { fragment: at.fragment + 1, ..at })])
            }
            _ => plan.push(Step::Put(at)),
        }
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
