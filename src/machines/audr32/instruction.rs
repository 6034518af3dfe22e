//! Operands, and the bytes of an instruction.

use super::assembler::{Assembler, register_in_value};
use super::image::Section;
use super::isa::{
    self, Class, FIRST_KIND_WITH_ADDRESS, FIRST_KIND_WITH_REGISTER, Instruction, Misreading, POINTER_SIZES,
};
use super::named_size::name_before_colon;
use super::ranges::Room;
use super::{GRAMMAR, checks, lexer};
use crate::object::{Content, Quantity};
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of, spell};

#[derive(Clone, Copy)]
enum Base {
    Register(u8),
    Value((Quantity, Span)),
}

#[derive(Clone, Copy)]
enum Operand {
    Direct(Base),
    /// `size` is an index into [`POINTER_SIZES`].
    Pointer {
        size: u8,
        base: Base,
        offset: (Quantity, Span),
    },
}

impl Operand {
    fn class(&self) -> Class {
        match self {
            Self::Direct(Base::Register(_)) => Class::Register,
            Self::Direct(Base::Value(_)) => Class::Immediate,
            Self::Pointer { .. } => Class::Pointer,
        }
    }

    fn is_register(&self, wanted: u8) -> bool {
        matches!(*self, Self::Direct(Base::Register(number)) if number == wanted)
    }
}

impl<'s> Assembler<'s> {
    #[inline(always)]
    pub fn instruction(
        &mut self,
        instruction: &'static Instruction,
        statement: &[Token<'s>],
        mut cursor: Cursor<'_, 's>,
    ) -> Result<()> {
        let (span, start) = (span_of(statement), self.image.here());
        if self.image.section == Section::Data {
            let message = format!("the instruction `{}` is in the data section", instruction.name);
            return Err(Diagnostic::error(span, message).help("`.text` goes back to the code section"));
        }
        let wanted = instruction.forms[0].len();
        let (mut operands, mut classes) = ([Operand::Direct(Base::Register(0)); 2], [Class::Register; 2]);
        for index in 0..wanted {
            if (index > 0 && cursor.eat(Kind::Comma).is_none()) || cursor.is_at_end() {
                return Err(wrong_count(instruction, cursor));
            }
            operands[index] = self.operand(&mut cursor)?;
            classes[index] = operands[index].class();
        }
        if !cursor.is_at_end() {
            return Err(wrong_count(instruction, cursor));
        }
        let operands = &mut operands[..wanted];
        let classes = &mut classes[..wanted];
        if instruction.is_written_reversed(classes) {
            operands.reverse();
            classes.reverse();
        }
        let mode = instruction.mode(classes).ok_or_else(|| wrong_form(instruction, classes, span))?;
        self.image.emit(&[instruction.opcode, mode]);
        operands.iter().for_each(|operand| self.emit_operand(operand));
        self.image.module.note_statement(span, start, Content::Code(None));

        let has_ax = || operands.iter().any(|operand| operand.is_register(isa::AX));
        if let Some(misreading) = instruction.misreading(classes, has_ax) {
            self.diagnostics.push(misread(instruction, classes, misreading, span));
        }
        if instruction.opcode == isa::MOVE
            && let [Operand::Pointer { size, .. }, Operand::Direct(Base::Value(value))] = *operands
        {
            self.ranges.check(Room::Pointer(POINTER_SIZES[usize::from(size)]), value, &mut self.diagnostics);
        }
        let writes_stack_pointer = || operands[0].is_register(isa::SP);
        self.stale_flags.note_instruction(instruction, writes_stack_pointer, span, &mut self.diagnostics);
        Ok(())
    }

    #[inline(always)]
    fn operand(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<Operand> {
        let Some(open) = cursor.eat(Kind::OpenBracket) else { return self.base(cursor).map(Operand::Direct) };
        let inside = cursor.rest();
        let size = pointer_size(cursor)?;
        let base = self.base(cursor)?;
        if let Base::Value((value, _)) = base
            && let Some(name) = name_before_colon(inside)
        {
            self.note_named_base(name, value, &inside[2..])?;
        }
        let offset =
            if cursor.eat(Kind::Colon).is_some() { self.offset(cursor)? } else { (Quantity::Known(0), open.span) };
        cursor.expect(Kind::CloseBracket, "`]`")?;
        Ok(Operand::Pointer { size, base, offset })
    }

    #[inline]
    fn offset(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(Quantity, Span)> {
        let start = *cursor;
        let offset = self.unchecked_value(cursor)?;
        if !self.is_sure_to_fit(offset.0) {
            let negates_name = |pair: &[Token]| pair[0].kind == Kind::Minus && pair[1].kind == Kind::Name;
            let room = if cursor.since(start).windows(2).any(negates_name) { Room::NegatedOffset } else { Room::Dword };
            self.ranges.check(room, offset, &mut self.diagnostics);
        }
        Ok(offset)
    }

    #[inline(always)]
    fn base(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<Base> {
        let Some(number) = cursor.peek().and_then(lexer::register) else { return self.value(cursor).map(Base::Value) };
        cursor.advance();
        self.register_labels.note_operand(number, cursor.previous(), &mut self.diagnostics);
        match cursor.peek_kind().and_then(GRAMMAR.binary) {
            Some(_) => Err(register_in_value(cursor.previous())),
            None => Ok(Base::Register(number)),
        }
    }

    #[inline]
    fn emit_operand(&mut self, operand: &Operand) {
        match *operand {
            Operand::Direct(Base::Register(number)) => self.image.emit(&[number]),
            Operand::Direct(Base::Value(value)) => self.image.store_dword(value),
            Operand::Pointer { size, base: Base::Register(number), offset } => {
                self.image.emit(&[FIRST_KIND_WITH_REGISTER + size, number]);
                self.image.store_dword(offset);
            }
            Operand::Pointer { size, base: Base::Value(address), offset } => {
                self.image.emit(&[FIRST_KIND_WITH_ADDRESS + size]);
                self.image.store_dword(address);
                self.image.store_dword(offset);
            }
        }
    }
}

/// Only a lone number before a colon is a size.
#[inline]
fn pointer_size(cursor: &mut Cursor) -> Result<u8> {
    let (written, bits) = match cursor.rest() {
        [size, colon, ..] if size.kind == Kind::Number && colon.kind == Kind::Colon => (1, size.value),
        [minus, size, colon, ..] if colon.kind == Kind::Colon && lexer::is_signed_number(minus, size) => {
            (2, -size.value)
        }
        _ => (0, 32),
    };
    let tokens = &cursor.rest()[..written];
    let Some(index) = POINTER_SIZES.iter().position(|&size| size == bits) else {
        let message = format!("the size of a pointer is 8, 16 or 32, not {}", quoted(spell(tokens)));
        let help = "a number before the first `:` is the size; an address with an offset is `[32:ADDRESS:OFFSET]`";
        return Err(Diagnostic::error(span_of(tokens), message).help(help));
    };
    if written > 0 {
        *cursor = Cursor::after(&cursor.rest()[written], &cursor.rest()[written + 1..]);
    }
    Ok(index as u8)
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
        describe(&taken.collect::<Vec<_>>(), " or ")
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
