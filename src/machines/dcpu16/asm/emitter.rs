//! A module's words, cut into statements.

use super::outline::{Form, Outline, Statement, TEXT};
use crate::machines::dcpu16::isa::WORD;
use crate::object::{Address, Expr, Fixup, FragmentId, Location, Module, Node, Quantity, SectionId, Shape, Unit};
use crate::source::limits::Limit;
use crate::source::{Diagnostics, Result, Span};

const MODULE_SIZE: Limit = Limit { max: 4_000_000, unit: "statements and words in a module" };

/// How finely the assembler cuts a module into fragments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Statements,
    /// A statement of fixed size joins the one before, unless a label or `$` names it. A plain build needs no more.
    Runs,
}

pub struct Emitter<'s> {
    /// Other parts add symbols, expressions, notes and plain words to it. Only the emitter adds fragments.
    pub module: Module<'s>,
    statements: Vec<Statement>,
    grain: Grain,
    section: SectionId,
    /// The fragment of the statement that is being read, or else of the next one.
    statement_fragment: FragmentId,
    /// The fragment that the next statement may join.
    open_run: Option<FragmentId>,
    /// What counts towards the module's size beside its fragments and the words of this section: the sections, the
    /// words of earlier ones, the assertions, and the names to hide or keep.
    other_parts: usize,
}

impl<'s> Emitter<'s> {
    pub fn new(grain: Grain, wants_debug_info: bool) -> Self {
        let mut module = Module::new(Unit::Word, wants_debug_info);
        Self {
            section: module.add_section(TEXT),
            module,
            statements: Vec::new(),
            grain,
            statement_fragment: FragmentId::new(0),
            open_run: None,
            other_parts: 1,
        }
    }

    /// Adds the empty statement that holds the last labels, and hands all statements to the outline.
    pub fn finish(mut self, span: Span, outline: &mut Outline) -> Module<'s> {
        self.start_statement(Form::End, Shape::Fixed, span);
        outline.statements = self.statements;
        self.module
    }

    pub fn start_section(&mut self, name: &'static [u8]) {
        self.other_parts += self.words_in_section() + 1;
        self.section = self.module.add_section(name);
        self.open_run = None;
    }

    /// Gives the fragment that takes the statement's words.
    #[inline(always)]
    pub fn start_statement(&mut self, form: Form, shape: Shape, span: Span) -> FragmentId {
        let may_join = self.grain == Grain::Runs
            && matches!((form, shape), (Form::Instruction | Form::Data | Form::TerminatedData, Shape::Fixed));
        if may_join && let Some(run) = self.open_run {
            return run;
        }
        let fragment = self.module.add_fragment(self.section, shape, span);
        self.statements.push(Statement { fragment, form });
        self.open_run = may_join.then_some(fragment);
        fragment
    }

    /// Gives the second fragment of a [`Form::Relaxable`].
    pub fn start_short_form(&mut self, span: Span) -> FragmentId {
        self.module.add_fragment(self.section, Shape::Fixed, span)
    }

    #[inline]
    pub fn end_statement(&mut self) {
        self.statement_fragment = self.module.fragments.next_idx();
    }

    pub fn statement_fragment(&self) -> FragmentId {
        self.statement_fragment
    }

    /// The start of the statement that is being read, or else of the next one. Since it now has a name, that statement
    /// can join no other.
    pub fn name_here(&mut self) -> Location {
        self.end_run();
        self.statement_fragment.into()
    }

    pub fn end_run(&mut self) {
        self.open_run = None;
    }

    pub fn last_statement_in_section(&self) -> Option<Statement> {
        let last = *self.statements.last()?;
        (self.module.fragments[last.fragment].section == self.section).then_some(last)
    }

    /// Adds a word, or a fixup for one that is not known yet. A value out of range is reported, and takes its room.
    #[inline(always)]
    pub fn store(&mut self, fragment: FragmentId, (value, span): (Quantity, Span), diagnostics: &mut Diagnostics) {
        let mut bytes = [0; 2];
        match value {
            Quantity::Later(expr) => {
                self.module.fixups.push(Fixup { at: self.module.end_of(fragment), expr, field: &WORD, span });
            }
            Quantity::Known(number) => {
                if let Err(miss) = WORD.store(number, Address(0), &mut bytes) {
                    diagnostics.push(miss.diagnose_at(span, diagnostics.sources()));
                }
            }
        }
        self.module.emit(fragment, &bytes);
    }

    /// Adds two bytes to a word, the first in the high half. A zero fills the last word.
    pub fn store_packed(&mut self, fragment: FragmentId, bytes: &[u8]) {
        self.module.emit(fragment, bytes);
        if bytes.len() % 2 == 1 {
            self.module.emit(fragment, &[0]);
        }
    }

    pub fn expr_of(&mut self, value: Quantity) -> Expr {
        match value {
            Quantity::Known(number) => self.module.exprs.add(&[Node::Number(number)]),
            Quantity::Later(expr) => expr,
        }
    }

    /// Counts something that takes memory and has no words, such as an assertion, towards the module's size.
    pub fn count_part(&mut self) {
        self.other_parts += 1;
    }

    #[inline]
    pub fn check_size(&self, span: Span) -> Result<()> {
        MODULE_SIZE.check((self.module.fragments.len() + self.words_in_section() + self.other_parts) as u64, span)?;
        self.module.check_names(span)
    }

    fn words_in_section(&self) -> usize {
        Unit::Word.count(self.module.sections[self.section].bytes.len())
    }
}
