//! An instruction's bytes.

use super::emitter::{Emitter, Section};
use super::expression::Expressions;
use super::faults::InstructionChecks;
use super::faults::ranges::Room;
use super::operand::{Base, Operand, OperandReader};
use crate::machines::audr32::checks;
use crate::machines::audr32::isa::{
    self, Class, FIRST_KIND_WITH_ADDRESS, FIRST_KIND_WITH_REGISTER, Instruction, Misreading, POINTER_SIZES,
};
use crate::object::Content;
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of};

/// What it takes to read one instruction.
pub struct InstructionReader<'a, 's> {
    pub emitter: &'a mut Emitter<'s>,
    pub expressions: &'a mut Expressions<'s>,
    pub checks: &'a mut InstructionChecks<'s>,
    pub diagnostics: &'a mut Diagnostics<'s>,
}

impl<'s> InstructionReader<'_, 's> {
    #[inline]
    pub fn read(mut self, instruction: &'static Instruction, statement: &[Token<'s>]) -> Result<()> {
        let span = span_of(statement);
        if self.emitter.section() == Section::Data {
            let message = format!("the instruction `{}` is in the data section", instruction.name);
            return Err(Diagnostic::error(span, message).help("`.text` goes back to the code section"));
        }
        let count = instruction.forms[0].len();
        let mut operands = [Operand::Direct(Base::Register(0)); 2];
        self.read_operands(instruction, statement, &mut operands[..count])?;
        let classes = &mut operands.each_ref().map(Operand::class)[..count];
        let operands = &mut operands[..count];
        if instruction.is_written_reversed(classes) {
            operands.reverse();
            classes.reverse();
        }
        let mode = instruction.mode(classes).ok_or_else(|| wrong_form(instruction, classes, span))?;

        let start = self.emitter.here();
        self.emitter.emit(&[instruction.opcode, mode]);
        for operand in &*operands {
            self.emit_operand(operand);
        }
        self.emitter.module.note_statement(span, start, Content::Code(None));
        self.check(instruction, operands, classes, span);
        Ok(())
    }

    /// Fills `operands`, which has a place for each that the instruction takes.
    #[inline]
    fn read_operands(
        &mut self,
        instruction: &Instruction,
        statement: &[Token<'s>],
        operands: &mut [Operand],
    ) -> Result<()> {
        let mut cursor = Cursor::after(&statement[0], &statement[1..]);
        let mut reader = OperandReader {
            module: &mut self.emitter.module,
            expressions: self.expressions,
            checks: self.checks,
            diagnostics: self.diagnostics,
        };
        for (index, operand) in operands.iter_mut().enumerate() {
            let lacks_comma = index > 0 && cursor.eat(Kind::Comma).is_none();
            if lacks_comma || cursor.is_at_end() {
                return Err(wrong_count(instruction, cursor));
            }
            *operand = reader.read(&mut cursor)?;
        }
        if cursor.is_at_end() { Ok(()) } else { Err(wrong_count(instruction, cursor)) }
    }

    #[inline]
    fn emit_operand(&mut self, operand: &Operand) {
        match *operand {
            Operand::Direct(Base::Register(number)) => self.emitter.emit(&[number]),
            Operand::Direct(Base::Value(value)) => self.emitter.store_dword(value),
            Operand::Pointer { size, base: Base::Register(number), offset } => {
                self.emitter.emit(&[FIRST_KIND_WITH_REGISTER + size, number]);
                self.emitter.store_dword(offset);
            }
            Operand::Pointer { size, base: Base::Value(address), offset } => {
                self.emitter.emit(&[FIRST_KIND_WITH_ADDRESS + size]);
                self.emitter.store_dword(address);
                self.emitter.store_dword(offset);
            }
        }
    }

    /// Reports an instruction that assembles, but does not do what it says.
    #[inline]
    fn check(&mut self, instruction: &'static Instruction, operands: &[Operand], classes: &[Class], span: Span) {
        let has_ax = || operands.iter().any(|operand| operand.is_register(isa::AX));
        if let Some(misreading) = instruction.misreading(classes, has_ax) {
            self.diagnostics.push(misread(instruction, classes, misreading, span));
        }
        if instruction.opcode == isa::MOVE
            && let [Operand::Pointer { size, .. }, Operand::Direct(Base::Value(value))] = *operands
        {
            self.expressions.check_range(Room::Pointer(POINTER_SIZES[usize::from(size)]), value, self.diagnostics);
        }
        let writes_stack_pointer = || operands[0].is_register(isa::SP);
        self.checks.stale_flags.note_instruction(instruction, writes_stack_pointer, span, self.diagnostics);
    }
}

#[cold]
fn misread(instruction: &Instruction, classes: &[Class], misreading: Misreading, span: Span) -> Diagnostic {
    let name = instruction.name;
    let (message, help) = match misreading {
        Misreading::OverwritesAx => (
            format!("the VM puts the remainder of `{name}` in `ax` before it reads `ax` for the quotient"),
            "move `ax` to another register, and use that; the remainder is then in `ax`",
        ),
        Misreading::Remainder => (
            format!("the VM gets the remainder wrong, or crashes, in `{name}` with {}", describe(classes, " and ")),
            "load the pointer's value into a register other than `ax`, and divide the two registers",
        ),
    };
    Diagnostic::named(&checks::MISREAD_BY_VM, span, message).help(help)
}

#[cold]
fn wrong_count(instruction: &Instruction, cursor: Cursor) -> Diagnostic {
    let wanted = ["no operand", "one operand", "two operands, with a comma between"][instruction.forms[0].len()];
    let found = cursor.peek().map(|extra| format!(", and {} is not expected here", quoted(extra.text)));
    let message = format!("`{}` takes {wanted}{}", instruction.name, found.unwrap_or_default());
    Diagnostic::error(cursor.peek().unwrap_or(cursor.previous()).span, message)
}

#[cold]
fn wrong_form(instruction: &Instruction, classes: &[Class], span: Span) -> Diagnostic {
    // An instruction takes every pairing of the classes that its operands may have.
    let choices = |index: usize| {
        let is_taken = |class: &Class| instruction.forms.iter().any(|form| form[index] == *class);
        let taken = [Class::Register, Class::Pointer, Class::Immediate].into_iter().filter(is_taken);
        describe(&Vec::from_iter(taken), " or ")
    };
    let operands: Vec<String> = (0..classes.len()).map(choices).collect();
    Diagnostic::error(span, format!("`{}` cannot take {}", instruction.name, describe(classes, " and ")))
        .help(format!("it takes {}", operands.join(", and then ")))
}

fn describe(classes: &[Class], conjunction: &str) -> String {
    let names = classes.iter().map(|class| match class {
        Class::Register => "a register",
        Class::Pointer => "a pointer",
        Class::Immediate => "a value",
    });
    names.collect::<Vec<_>>().join(conjunction)
}
