//! The directives of particular computers: the Z88, TI's calculators, and the Spectrum Next's copper and DMA.

use super::Assembler;
use super::offsets::Purpose;
use super::values::Bounds;
use crate::machines::z80::checks;
use crate::machines::z80::isa::{Class, Ti, Usage};
use crate::machines::z80::range::Slot;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{Cursor, KeywordMap, Kind, Token, span_of};

const RST_08: u8 = 0xcf;
const RST_18: u8 = 0xdf;
const RST_20: u8 = 0xe7;
const RST_28: u8 = 0xef;
const CALL: u8 = 0xcd;

const CALL_TARGET: Slot = Slot { class: Class::U16, usage: Usage::Target };
const COPPER_WORD: Slot = Slot { class: Class::U16Be, usage: Usage::Value };
const LINE: Bounds = Bounds { proper: 0..=311, tolerated: 0..=511, meaning: "the lines are 0 to 311" };
const COLUMN: Bounds = Bounds { proper: 0..=55, tolerated: 0..=63, meaning: "the columns are 0 to 55" };
const REGISTER: Bounds = Bounds { proper: 0..=127, tolerated: 0..=127, meaning: "the registers are 0 to 127" };
const SETTING: Bounds = Bounds { proper: 0..=255, tolerated: -128..=255, meaning: "a register holds 0 to 255" };

/// A write register of the DMA controller.
#[derive(Clone, Copy)]
struct DmaRegister {
    is_valid: fn(u8) -> bool,
    /// The bits that mark a base byte as this register's.
    sets: u8,
    /// The Next's controller lacks something that the byte asks for.
    is_unsupported: fn(u8) -> bool,
    /// What the base byte calls for, in order.
    parameters: &'static [DmaParameter],
}

#[derive(Clone, Copy)]
enum DmaParameter {
    /// One byte for each of these bits that is set; two are one word.
    Bytes(u8),
    /// With bit 6: a timing byte that has none of these bits. Its own bit 5 calls for a prescaler.
    Timing {
        forbidden: u8,
    },
    ReadMask,
}

const fn register(
    is_valid: fn(u8) -> bool,
    sets: u8,
    is_unsupported: fn(u8) -> bool,
    parameters: &'static [DmaParameter],
) -> DmaRegister {
    DmaRegister { is_valid, sets, is_unsupported, parameters }
}

const COMMANDS: [u8; 5] = [0x83, 0x87, READ_MASK_FOLLOWS, 0xcf, 0xd3];
const UNSUPPORTED_COMMANDS: [u8; 11] = [0x8b, 0xa3, 0xa7, 0xab, 0xaf, 0xb3, 0xb7, 0xbf, 0xc3, 0xc7, 0xcb];
const READ_MASK_FOLLOWS: u8 = 0xbb;

static DMA_REGISTERS: KeywordMap<DmaRegister, 16> = {
    use DmaParameter::*;
    let is_command = |n| COMMANDS.contains(&n) || UNSUPPORTED_COMMANDS.contains(&n);
    let command = register(is_command, 0, |n| UNSUPPORTED_COMMANDS.contains(&n), &[ReadMask]);
    KeywordMap::new(&[
        ("wr0", register(|n| n & 0x83 == 1, 0, |_| false, &[Bytes(0x18), Bytes(0x60)])),
        ("wr1", register(|n| n & 0x83 == 0, 0x04, |_| false, &[Timing { forbidden: 0x30 }])),
        ("wr2", register(|n| n & 0x87 == 0, 0, |_| false, &[Timing { forbidden: 0x10 }])),
        ("wr3", register(|n| n & 3 == 0, 0x80, |n| n & 0x64 != 0, &[Bytes(0x08), Bytes(0x10)])),
        ("wr4", register(|n| n & 0x12 == 0 && (n & 0x60).count_ones() == 1, 0x81, |_| false, &[Bytes(0x0c)])),
        ("wr5", register(|n| n & 0x45 == 0, 0x82, |n| n & 8 != 0, &[])),
        ("wr6", command),
        ("cmd", command),
    ])
};

impl<'s> Assembler<'_, 's> {
    pub fn call_oz(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let [low, high] =
            (self.known_value_in(&mut operands, 0..=0xffff, "the call", Purpose::Value)? as u16).to_le_bytes();
        self.emit(&[RST_20, low, high][..if high == 0 { 2 } else { 3 }]);
        operands.finish()
    }

    pub fn call_package(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        if self.mode.cpu.is_rabbit() {
            return Err(Diagnostic::error(operands.previous().span, "a Rabbit has no `rst 8`, which `CALL_PKG` needs"));
        }
        // z88dk's library calls `pkg_ayt`, which is 0.
        let (tokens, has_name) = (operands.rest(), operands.rest().iter().any(|token| token.kind == Kind::Name));
        let call =
            self.known_value_in(&mut operands, i64::from(!has_name)..=0xffff, "the call", Purpose::Value)? as u16;
        if call == 0 {
            self.report(Diagnostic::named(&checks::ODD_VALUE, span_of(tokens), "a package call should not be 0"));
        }
        self.emit(&[&[RST_08][..], &call.to_le_bytes()].concat());
        operands.finish()
    }

    pub fn floating_point_call(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let call = self.known_value_in(&mut operands, 1..=254, "the call", Purpose::Value)?;
        self.emit(&[RST_18, call as u8]);
        operands.finish()
    }

    pub fn invoke(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let opcode = match self.mode.cpu.ti() {
            Some(Ti::Ti83) => CALL,
            Some(Ti::Ti83Plus) => RST_28,
            None => return Err(Diagnostic::error(operands.previous().span, "`INVOKE` is only for ti83 and ti83plus")),
        };
        let tokens = operands.rest();
        let call = self.known_value_in(&mut operands, 0..=i32::MAX.into(), "the call", Purpose::Value)?;
        if !CALL_TARGET.takes(call) {
            self.judge_last_value(CALL_TARGET, call, tokens);
        }
        let [low, high, ..] = call.to_le_bytes();
        self.emit(&[opcode, low, high]);
        operands.finish()
    }

    /// The word after the dot of `CU.` or `DMA.`.
    fn next_only_word<'t>(&self, operands: &mut Cursor<'t, 's>) -> Result<&'t Token<'s>> {
        let device = operands.previous();
        let word = operands.expect(Kind::Dot, "`.`").and_then(|_| operands.expect(Kind::Name, "a command"))?;
        let span = device.span.to(word.span);
        let elsewhere =
            || Diagnostic::error(span, format!("{} is only for z80n", quoted([device.text, b".", word.text].concat())));
        self.mode.cpu.is_z80n().then_some(word).ok_or_else(elsewhere)
    }

    pub fn copper(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let word = self.next_only_word(&mut operands)?;
        if word.is_word("wait") {
            let [line, column] = self.bounded_pair(&mut operands, [&LINE, &COLUMN])?;
            self.field_from_template(COPPER_WORD, "32768+((({)&63)<<9)+(({)&511)", &[column, line])?;
        } else if word.is_word("move") {
            let pair = self.bounded_pair(&mut operands, [&REGISTER, &SETTING])?;
            self.field_from_template(COPPER_WORD, "((({)&127)<<8)+(({)&255)", &pair)?;
        } else if word.is_word("stop") || word.is_word("nop") {
            self.emit(&[if word.is_word("stop") { 0xff } else { 0 }; 2]);
        } else {
            return Err(word.unexpected("`WAIT`, `MOVE`, `STOP` or `NOP`"));
        }
        operands.finish()
    }

    fn bounded_pair<'t>(
        &mut self,
        operands: &mut Cursor<'t, 's>,
        bounds: [&'static Bounds; 2],
    ) -> Result<[&'t [Token<'s>]; 2]> {
        let first = self.parse_bounded(operands, bounds[0])?;
        operands.expect(Kind::Comma, "`,`")?;
        Ok([first, self.parse_bounded(operands, bounds[1])?])
    }

    /// After a comma, the list of a `DMA.` directive goes on in the very next line.
    pub fn join_continued_list(&mut self, statement: &mut Vec<Token<'s>>) -> Result<()> {
        let mut more = Vec::new();
        while let Some(comma) = statement.last().filter(|last| last.kind == Kind::Comma) {
            let line = self.reader.lines_read;
            if !self.further_statement(&mut more)? || self.reader.lines_read > line + 1 {
                return Err(Diagnostic::error(
                    comma.span,
                    "after this comma the list must go on in the very next line",
                ));
            }
            LINE_TOKENS.check(statement.len() as u64, comma.span)?;
            statement.append(&mut more);
        }
        Ok(())
    }

    pub fn dma(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let word = self.next_only_word(&mut operands)?;
        let register = DMA_REGISTERS.get(word.keyword()).ok_or_else(|| word.unexpected("`WR0` to `WR6`, or `CMD`"))?;
        let (base, span) = self.dma_byte(&mut operands, register.is_valid, "base byte for this register")?;
        self.warn_of_dma_bits((register.is_unsupported)(base), span);
        self.emit(&[base | register.sets]);
        for &parameter in register.parameters {
            match parameter {
                DmaParameter::Bytes(bits) if base & bits != 0 => {
                    next_parameter(&mut operands)?;
                    self.field_at(if (base & bits).count_ones() == 2 { Class::U16 } else { Class::U8 }, &mut operands)?;
                }
                DmaParameter::Timing { forbidden } if base & 0x40 != 0 => {
                    next_parameter(&mut operands)?;
                    let (timing, span) =
                        self.dma_byte(&mut operands, |it| it & forbidden == 0 && it & 3 != 3, "timing byte")?;
                    self.warn_of_dma_bits(timing & 0xcc != 0, span);
                    self.emit(&[timing]);
                    if timing & 0x20 != 0 {
                        next_parameter(&mut operands)?;
                        self.field_at(Class::U8, &mut operands)?;
                    }
                }
                DmaParameter::ReadMask if base == READ_MASK_FOLLOWS => {
                    next_parameter(&mut operands)?;
                    let (mask, _) = self.dma_byte(&mut operands, |mask| mask < 0x80, "read mask")?;
                    self.emit(&[mask]);
                }
                _ => {}
            }
        }
        operands.finish().map_err(|error| error.help("the base byte calls for no more operands"))
    }

    fn dma_byte(
        &mut self,
        operands: &mut Cursor<'_, 's>,
        is_valid: impl Fn(u8) -> bool,
        what: &str,
    ) -> Result<(u8, Span)> {
        let start = *operands;
        let byte = self.known_value_in(operands, 0..=255, "the byte", Purpose::Value)? as u8;
        let span = span_of(operands.since(start));
        if is_valid(byte) {
            Ok((byte, span))
        } else {
            Err(Diagnostic::error(span, format!("${byte:02x} is no valid {what}")))
        }
    }

    fn warn_of_dma_bits(&mut self, is_unsupported: bool, span: Span) {
        if is_unsupported {
            self.report(Diagnostic::named(
                &checks::UNSUPPORTED_DMA,
                span,
                "the Next's DMA does not support what this byte asks for",
            ));
        }
    }
}

fn next_parameter(operands: &mut Cursor) -> Result<()> {
    operands.expect(Kind::Comma, "`,` and a further operand that the bits before call for").map(|_| ())
}
