//! The statements of a bound program in link order, and what each does with its values.
//!
//! Removing unused code and making overlays both need this. It is read back from the assembled words and their
//! fixups, so that a plain build records nothing for it.

use std::ops::Range;

use index_vec::IndexVec;

use crate::link::{Layout, Linker, Step};
use crate::machines::dcpu16::asm::outline::{self, Form, Label, Outlines};
use crate::machines::dcpu16::isa::{self, Code, Decoded, Opcode};
use crate::object::{Fixup, FragmentId, FragmentRef, ModuleId, Quantity, SectionId};
use crate::source::Span;

pub struct Sequence<'a, 's> {
    pub linker: Linker<'a, 's>,
    pub outlines: &'a Outlines<'s>,
    /// The last is the only [`Form::End`].
    pub statements: Vec<Statement<'a>>,
    /// For each fragment, the statement that a label on it names.
    positions: IndexVec<ModuleId, IndexVec<FragmentId, u32>>,
}

pub struct Statement<'a> {
    pub at: FragmentRef,
    pub form: Form,
    pub instruction: Option<Decoded>,
    fixups: &'a [Fixup],
}

/// What a statement does with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A data item, or a literal operand that is none of the next four.
    Plain,
    /// The literal of `jsr` or `set pc`.
    Target,
    /// The literal of `add pc`.
    StepForward,
    /// The literal of `sub pc`.
    StepBack,
    /// The literal of `ias`.
    Handler,
    InBrackets {
        has_register: bool,
        is_written: bool,
    },
    /// A count or an origin.
    Size,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub role: Role,
    pub word: Quantity,
    pub span: Span,
}

impl<'a, 's> Sequence<'a, 's> {
    pub fn new(linker: Linker<'a, 's>, outlines: &'a Outlines<'s>) -> Self {
        let mut statements = Vec::new();
        let mut positions = IndexVec::new();
        for (id, module) in linker.modules.iter_enumerated() {
            let mut fixups = module.fixups.as_slice();
            let mut of_fragments = IndexVec::new();
            for &outline::Statement { fragment, form } in &outlines[id].statements {
                let fragments = if let Form::Relaxable(_) = form { 2 } else { 1 };
                of_fragments.extend(std::iter::repeat_n(statements.len() as u32, fragments));
                if matches!(form, Form::End) && id != outlines.last_idx() {
                    continue;
                }
                fixups = &fixups[fixups.iter().take_while(|fixup| fixup.at.fragment < fragment).count()..];
                let own = &fixups[..fixups.iter().take_while(|fixup| fixup.at.fragment == fragment).count()];
                let is_instruction = matches!(form, Form::Instruction | Form::Relaxable(_));
                let instruction = is_instruction.then(|| Decoded::from(word_at(module.bytes_of(fragment), 0)));
                statements.push(Statement { at: FragmentRef { module: id, fragment }, form, instruction, fixups: own });
            }
            positions.push(of_fragments);
        }
        Self { linker, outlines, statements, positions }
    }

    /// The index of the statement that a label on this fragment names.
    pub fn position(&self, at: FragmentRef) -> usize {
        self.positions[at.module][at.fragment] as usize
    }

    pub fn position_of_step(&self, step: Step) -> Option<usize> {
        if let Step::Put(at) | Step::Skip(at) = step { Some(self.position(at)) } else { None }
    }

    /// The indices of the statements that a plan puts in the program.
    pub fn statements_in(&self, plan: &[Step]) -> impl Iterator<Item = usize> {
        // A module's end has the position of a statement of a later module.
        Step::fragments(plan).filter_map(|at| {
            let position = self.position(at);
            (self.statements[position].at.module == at.module).then_some(position)
        })
    }

    /// Every definition of a label, in order, with the index of the statement that it names.
    pub fn labels(&self) -> impl Iterator<Item = (usize, ModuleId, &'a Label<'s>)> + Clone {
        self.outlines.iter_enumerated().flat_map(move |(module, outline)| {
            let position = move |label: &Label| self.position(FragmentRef { module, fragment: label.fragment });
            outline.labels.iter().map(move |label| (position(label), module, label))
        })
    }

    pub fn span(&self, statement: &Statement) -> Span {
        self.linker.modules[statement.at.module].fragments[statement.at.fragment].span
    }

    /// Each section directive starts a section.
    pub fn section(&self, statement: &Statement) -> (ModuleId, SectionId) {
        let FragmentRef { module, fragment } = statement.at;
        (module, self.linker.modules[module].fragments[fragment].section)
    }

    /// All values but the data items that are plain numbers.
    pub fn uses(&self, statement: &Statement<'a>) -> impl Iterator<Item = Use> {
        let fragment = &self.linker.modules[statement.at.module].fragments[statement.at.fragment];
        let size = fragment.shape.expr().map(|expr| Use {
            role: Role::Size,
            word: Quantity::Later(expr),
            span: fragment.span,
        });
        let (operands, items) = match statement.instruction {
            Some(instruction) => (self.operands(statement, instruction), &[][..]),
            None => ([size, None], statement.fixups),
        };
        let items =
            items.iter().map(|fixup| Use { role: Role::Plain, word: Quantity::Later(fixup.expr), span: fixup.span });
        operands.into_iter().flatten().chain(items)
    }

    fn operands(&self, statement: &Statement, Decoded { opcode, b, a }: Decoded) -> [Option<Use>; 2] {
        let span = self.span(statement);
        let bytes = self.linker.modules[statement.at.module].bytes_of(statement.at.fragment);
        let operand = |code: Code, offset: u32, literal: Role, is_written| {
            if let Some(value) = code.short_value() {
                return Some(Use { role: literal, word: Quantity::Known(value), span });
            }
            let in_brackets = Role::InBrackets { has_register: code != Code::AT_WORD, is_written };
            let role = if code == Code::LITERAL { literal } else { in_brackets };
            code.has_word().then(|| match statement.fixups.iter().find(|fixup| fixup.at.offset == offset) {
                Some(fixup) => Use { role, word: Quantity::Later(fixup.expr), span: fixup.span },
                None => Use { role, word: Quantity::Known(word_at(bytes, offset).into()), span },
            })
        };
        let literal = match (opcode, b) {
            (isa::JSR, _) | (isa::SET, Some(Code::PC)) => Role::Target,
            (isa::ADD, Some(Code::PC)) => Role::StepForward,
            (isa::SUB, Some(Code::PC)) => Role::StepBack,
            (isa::IAS, _) => Role::Handler,
            _ => Role::Plain,
        };
        [
            b.and_then(|b| operand(b, 1 + u32::from(a.has_word()), Role::Plain, !opcode.is_test())),
            operand(a, 1, literal, matches!(opcode, isa::IAG | isa::HWN)),
        ]
    }
}

impl Statement<'_> {
    pub fn opcode(&self) -> Option<Opcode> {
        self.instruction.map(|instruction| instruction.opcode)
    }

    /// The addresses of its words, in whichever form the layout has it.
    pub fn extent(&self, layout: &Layout) -> Range<i64> {
        let statement = outline::Statement { fragment: self.at.fragment, form: self.form };
        statement.extent(self.at.module, layout).expect("the layout has the statement")
    }
}

fn word_at(bytes: &[u8], offset: u32) -> u16 {
    u16::from_be_bytes(bytes.as_chunks().0[offset as usize])
}
