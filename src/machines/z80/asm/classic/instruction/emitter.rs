//! Between the instruction encoder and memory.

use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::expression::{self, Bits, Value};
use crate::machines::z80::asm::classic::fields;
use crate::machines::z80::asm::classic::input::prefixed_number;
use crate::machines::z80::asm::classic::options::Options;
use crate::machines::z80::checks;
use crate::machines::z80::isa::{Brackets, Class, Emitter, Growth, Operand, Searches};
use crate::source::{Diagnostic, Edit, Result, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of, spell};

/// What is learnt of a statement while it is encoded.
#[derive(Default)]
pub struct Notes {
    /// The address of its first immediate operand.
    pub immediate: Option<i32>,
    /// Its bytes or its messages depend on a name, on its own address, or on whose program it is in.
    pub is_variable: bool,
}

/// Takes the pieces of one instruction.
pub struct MemoryEmitter<'a, 's> {
    pub mnemonic: &'a Token<'s>,
    pub options: Options,
    pub searches: &'a mut Searches,
    pub notes: &'a mut Notes,
    /// Where the operand starts whose brackets only group.
    pub bracketed: Option<*const Token<'s>>,
    pub cx: &'a mut Context<'s>,
}

impl<'s> MemoryEmitter<'_, 's> {
    /// A value with its own message is given as a guess, which draws no other.
    #[inline]
    fn value(&mut self, tokens: &[Token<'s>], bits: Bits) -> Result<Value> {
        /// In tokens, as in `-1+2`.
        const SHORTEST_WITH_TWO_READINGS: usize = 4;
        self.notes.is_variable |=
            tokens.len() >= SHORTEST_WITH_TWO_READINGS || tokens.iter().any(|token| token.kind == Kind::Name);
        let mut cursor = Cursor::over(tokens);
        let operand = expression::read_operand(&mut cursor, bits, self.cx)?;
        if let Some(extra) = cursor.peek() {
            return Err(extra.unexpected("an operator or the end of the operand"));
        }
        if self.bracketed != Some(tokens.as_ptr()) {
            return Ok(operand.value);
        }
        let span = span_of(tokens);
        let text = quoted(spell(tokens));
        let inside = quoted(spell(&tokens[1..tokens.len() - 1]));
        let no_memory = format!("{text} looks like memory, and this instruction cannot read memory there");
        let help = format!("for the value, write {inside}; for a byte in memory, go through `a` or `(hl)`");
        if tokens[0].text == b"[" || (self.options.refuses_bracketed_value && bits == Bits::Byte) {
            self.cx.report(Diagnostic::error(span, no_memory).help(help));
        } else if operand.is_label {
            self.cx.report(Diagnostic::named(&checks::BRACKETED_ADDRESS, span, no_memory).help(help));
        } else {
            let message = format!("{text} is a value here, and no memory is read");
            self.cx.report(Diagnostic::named(&checks::BRACKETED_VALUE, span, message).help(help));
            return Ok(operand.value);
        }
        Ok(Value { is_guess: true, ..operand.value })
    }
}

impl<'s> Emitter<'s> for MemoryEmitter<'_, 's> {
    const REFUSER_OF_SYNTHETICS: &'static str = "this dialect";

    fn searches(&mut self) -> &mut Searches {
        self.searches
    }

    #[inline]
    fn bytes(&mut self, bytes: &[u8]) {
        self.cx.memory.push(bytes);
    }

    #[inline]
    fn field(&mut self, class: Class, operand: Operand<'_, 's>) -> Result<()> {
        const GAME_BOY_PAGE: std::ops::RangeInclusive<i32> = 0xff00..=0xffff;
        let Operand::Written(tokens, _) = operand else { unreachable!("only a synthetic has another operand") };
        let (field, bits) = match class {
            Class::U8 | Class::H8 => (&fields::BYTE, Bits::Byte),
            Class::S8 if matches!(tokens[0].kind, Kind::Plus | Kind::Minus) => {
                (&fields::DISPLACEMENT, Bits::Displacement)
            }
            Class::S8 => (&fields::DISPLACEMENT, Bits::Byte),
            Class::U16 => (&fields::WORD, Bits::Word),
            Class::U16Be => (&fields::WORD_HIGH_FIRST, Bits::Word),
            Class::U24 | Class::S32 => (fields::of_size(class.size()), Bits::Word),
            _ => (class.field(), Bits::Word),
        };
        self.notes.is_variable |= field.is_relative;
        let mut value = self.value(tokens, bits)?;
        if class == Class::H8 && GAME_BOY_PAGE.contains(&value.number) {
            value.number -= GAME_BOY_PAGE.start();
        }
        let Self { mnemonic, cx, .. } = self;
        if !field.is_relative && bits != Bits::Displacement {
            self.notes.immediate.get_or_insert(cx.memory.address().wrapping_add(cx.memory.pending() as i32));
        }
        let is_sum =
            || class == Class::U8 && ["add", "adc", "sub", "sbc", "cp"].iter().any(|word| mnemonic.is_word(word));
        let bytes = fields::encode(field, value, tokens, || is_sum() && (value.is_address || has_operator(tokens)), cx);
        cx.memory.push(&bytes[..field.size]);
        Ok(())
    }

    fn constant(&mut self, tokens: &[Token<'s>]) -> Result<i64> {
        let value = self.value(tokens, Bits::Word)?;
        match value.number {
            // Every such instruction takes a 0, and so keeps its size.
            _ if value.is_guess && self.bracketed.is_none() => Ok(0),
            // The tables take Intel's numbers too.
            number @ 1..=7 if self.mnemonic.is_word("rst") => {
                let error = Diagnostic::error(
                    span_of(tokens),
                    format!("{} cannot take the value {number}", quoted(self.mnemonic.text)),
                );
                let address = format!("${:02x}", 8 * number);
                let help = format!("it takes the address, which for restart {number} is {address}");
                Err(error.help(help).fix(Edit::replace(span_of(tokens), address)))
            }
            number => Ok(number.into()),
        }
    }

    fn label_end(&mut self, _size: usize) {
        unreachable!("only a synthetic jumps within itself");
    }

    fn grow(&mut self, _size: u8, _growth: Growth) {}

    fn bracketed(&mut self, tokens: &[Token<'s>], _: Brackets) {
        self.bracketed = Some(tokens.as_ptr());
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.cx.report(diagnostic);
    }

    fn wants_hints(&self) -> bool {
        self.cx.diagnostics.wants_hints()
    }
}

fn has_operator(tokens: &[Token]) -> bool {
    match Vec::from_iter(tokens.iter().filter(|token| !matches!(token.kind, Kind::OpenParen | Kind::CloseParen)))[..] {
        [_] => false,
        [sign, digits] => prefixed_number(sign, digits).is_none(),
        _ => true,
    }
}
