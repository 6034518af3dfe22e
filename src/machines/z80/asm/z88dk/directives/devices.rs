//! The directives for the devices of the Spectrum Next: `CU.` for its copper, and `DMA.`.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::input::Preprocessor;
use crate::machines::z80::asm::z88dk::lints::{BoundedOperands, Bounds};
use crate::machines::z80::asm::z88dk::output::{Fields, Values};
use crate::machines::z80::checks;
use crate::machines::z80::isa::{Class, Cpu, Usage};
use crate::machines::z80::object::Slot;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{Cursor, KeywordMap, Kind, Token, span_of};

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

/// Reads the word after the dot of `CU.` or `DMA.`.
fn read_command<'t, 's>(operands: &mut Cursor<'t, 's>, cpu: Cpu) -> Result<&'t Token<'s>> {
    let device = operands.previous();
    operands.expect(Kind::Dot, "`.`")?;
    let word = operands.expect(Kind::Name, "a command")?;
    if !cpu.is_z80n() {
        let name = quoted([device.text, b".", word.text].concat());
        return Err(Diagnostic::error(device.span.to(word.span), format!("{name} is only for z80n")));
    }
    Ok(word)
}

pub fn copper<'s>(
    mut operands: Cursor<'_, 's>,
    bounded: &mut BoundedOperands,
    fields: &mut Fields<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let word = read_command(&mut operands, cx.cpu())?;
    if word.is_word("wait") {
        let line = bounded.read(&mut operands, &LINE, fields.values(), cx)?;
        operands.expect(Kind::Comma, "`,`")?;
        let column = bounded.read(&mut operands, &COLUMN, fields.values(), cx)?;
        fields.add_template(COPPER_WORD, "32768+((({)&63)<<9)+(({)&511)", &[column, line], cx)?;
    } else if word.is_word("move") {
        let register = bounded.read(&mut operands, &REGISTER, fields.values(), cx)?;
        operands.expect(Kind::Comma, "`,`")?;
        let setting = bounded.read(&mut operands, &SETTING, fields.values(), cx)?;
        fields.add_template(COPPER_WORD, "((({)&127)<<8)+(({)&255)", &[register, setting], cx)?;
    } else if word.is_word("stop") {
        fields.sections().emit(&[0xff, 0xff]);
    } else if word.is_word("nop") {
        fields.sections().emit(&[0, 0]);
    } else {
        return Err(word.unexpected("`WAIT`, `MOVE`, `STOP` or `NOP`"));
    }
    operands.finish()
}

/// After a comma, the list of a `DMA.` directive goes on in the very next line.
pub fn join_continued_list<'s>(
    statement: &mut Vec<Token<'s>>,
    input: &mut Preprocessor<'_, 's>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let mut more = Vec::new();
    while let Some(comma) = statement.last().filter(|last| last.kind == Kind::Comma) {
        let line = input.reader.lines_lexed();
        if !input.further_statement(&mut more, cx)? || input.reader.lines_lexed() > line + 1 {
            return Err(Diagnostic::error(comma.span, "after this comma the list must go on in the very next line"));
        }
        LINE_TOKENS.check(statement.len() as u64, comma.span)?;
        statement.append(&mut more);
    }
    Ok(())
}

pub fn dma<'s>(mut operands: Cursor<'_, 's>, fields: &mut Fields<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
    let word = read_command(&mut operands, cx.cpu())?;
    let register = DMA_REGISTERS.get(word.keyword()).ok_or_else(|| word.unexpected("`WR0` to `WR6`, or `CMD`"))?;
    let (base, span) = dma_byte(&mut operands, register.is_valid, "base byte for this register", fields.values(), cx)?;
    if (register.is_unsupported)(base) {
        cx.report(unsupported_bits(span));
    }
    fields.sections().emit(&[base | register.sets]);
    for &parameter in register.parameters {
        dma_parameter(parameter, base, &mut operands, fields, cx)?;
    }
    operands.finish().map_err(|error| error.help("the base byte calls for no more operands"))
}

/// Reads `parameter`, if the `base` byte calls for it.
fn dma_parameter<'s>(
    parameter: DmaParameter,
    base: u8,
    operands: &mut Cursor<'_, 's>,
    fields: &mut Fields<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    const FURTHER: &str = "`,` and a further operand that the bits before call for";
    match parameter {
        DmaParameter::Bytes(bits) if base & bits != 0 => {
            operands.expect(Kind::Comma, FURTHER)?;
            fields.read(if (base & bits).count_ones() == 2 { Class::U16 } else { Class::U8 }, operands, cx)?;
        }
        DmaParameter::Timing { forbidden } if base & 0x40 != 0 => {
            operands.expect(Kind::Comma, FURTHER)?;
            let is_valid = |timing| timing & forbidden == 0 && timing & 3 != 3;
            let (timing, span) = dma_byte(operands, is_valid, "timing byte", fields.values(), cx)?;
            if timing & 0xcc != 0 {
                cx.report(unsupported_bits(span));
            }
            fields.sections().emit(&[timing]);
            if timing & 0x20 != 0 {
                operands.expect(Kind::Comma, FURTHER)?;
                fields.read(Class::U8, operands, cx)?;
            }
        }
        DmaParameter::ReadMask if base == READ_MASK_FOLLOWS => {
            operands.expect(Kind::Comma, FURTHER)?;
            let (mask, _) = dma_byte(operands, |mask| mask < 0x80, "read mask", fields.values(), cx)?;
            fields.sections().emit(&[mask]);
        }
        _ => {}
    }
    Ok(())
}

/// Reads a byte whose bits decide what follows, and gives it with its place.
fn dma_byte<'s>(
    operands: &mut Cursor<'_, 's>,
    is_valid: impl Fn(u8) -> bool,
    what: &str,
    values: &mut Values<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<(u8, Span)> {
    let start = *operands;
    let byte = values.known_in(operands, 0..=255, "the byte", cx)? as u8;
    let span = span_of(operands.since(start));
    if !is_valid(byte) {
        return Err(Diagnostic::error(span, format!("${byte:02x} is no valid {what}")));
    }
    Ok((byte, span))
}

fn unsupported_bits(span: Span) -> Diagnostic {
    Diagnostic::named(&checks::UNSUPPORTED_DMA, span, "the Next's DMA does not support what this byte asks for")
}
