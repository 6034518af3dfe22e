//! The directives that give a name a value or take it away, and the names that the assembler defines itself.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::input::Sums;
use crate::machines::z80::asm::z88dk::output::{Fields, Symbols, Values, check_name, narrowed};
use crate::machines::z80::asm::z88dk::statement::{Parts, for_each_item, for_each_name};
use crate::machines::z80::object::{Line, Target, ValueKind, fits_32_bits, long_number};
use crate::object::{Node, Value};
use crate::source::{Diagnostic, Place, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of};

/// Defines the names of the CPU, of the floating-point format and of the command line.
pub fn predefine<'s>(symbols: &mut Symbols<'s>, cx: &mut Context<'_, 's>) {
    let swap = cx.mode().swaps_ix_iy.then_some("__SWAP_IX_IY__");
    for name in cx.cpu().symbols().chain(swap) {
        symbols.predefine(name.as_bytes(), 1, cx);
    }
    symbols.predefine(cx.sources.keep(cx.options.float_format.symbol()), 1, cx);
    for define in &cx.options.defines {
        if !fits_32_bits(define.value) {
            let subject = format!("the {} of the command line", quoted(&define.name));
            cx.report(long_number(&subject, define.value, Place::Nowhere));
        }
        symbols.predefine(cx.sources.keep(define.name.clone().into_bytes()), define.value as i32, cx);
    }
}

/// `.ASSUME ADL=`, which changes the CPU and its names.
pub fn assume<'s>(
    parts: &Parts<'_, 's>,
    values: &mut Values<'s>,
    sums: &mut Sums,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let mut operands = parts.operands;
    let word = operands.previous();
    if let Some(label) = parts.label.first() {
        return Err(Diagnostic::error(label.span, format!("no label can stand before {}", quoted(word.text))));
    }
    if operands.peek().is_none_or(|adl| !adl.is_word("adl")) {
        return Err(operands.expected("`ADL`"));
    }
    operands.advance();
    operands.expect(Kind::Equal, "`=`")?;
    let is_adl = values.known_in(&mut operands, 0..=1, "the mode", cx)? == 1;
    operands.finish()?;
    let cpu = cx.cpu().with_adl(is_adl).ok_or_else(|| Diagnostic::error(word.span, "only the eZ80 has an ADL mode"))?;
    for (old, new) in cx.cpu().symbols().zip(cpu.symbols()).filter(|(old, new)| old != new) {
        undefine(old.as_bytes(), values.symbols_mut(), sums);
        values.symbols_mut().predefine(new.as_bytes(), 1, cx);
    }
    cx.set_cpu(cpu);
    values.sections_mut().set_cpu(cpu);
    Ok(())
}

/// For `-debug`: a label for the current line. `language` is `ASM` or `C`.
pub fn label_line<'s>(language: &str, span: Span, symbols: &mut Symbols<'s>, cx: &Context<'_, 's>) {
    let Line { file, number } = cx.line();
    let escape =
        |&byte: &u8| if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("_{byte:02x}") };
    let file: String = symbols.object().details.files[file as usize].iter().map(escape).collect();
    let name = format!("__{language}_LINE_{number}_{file}");
    symbols.add_own_label(cx.sources.keep(name.into_bytes()), span, 0, cx);
}

/// `DEFC name = value, ...`.
pub fn constants<'s>(operands: Cursor<'_, 's>, fields: &mut Fields<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
    for_each_item(operands, |operands| {
        let name = operands.expect(Kind::Name, "a name")?;
        check_name(name, cx)?;
        operands.expect(Kind::Equal, "`=`")?;
        read_constant(name, operands, fields, cx)
    })
}

/// `name EQU value`.
pub fn equate<'s>(parts: &Parts<'_, 's>, fields: &mut Fields<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
    let mut operands = parts.operands;
    let Some(name) = parts.name.first() else {
        let word = operands.previous();
        return Err(Diagnostic::error(word.span, format!("{} needs a name before it", quoted(word.text))));
    };
    read_constant(name, &mut operands, fields, cx)?;
    operands.finish()
}

/// Defines `name` as the expression at the cursor: at once if that is a known constant, and otherwise by a record.
#[inline]
pub fn read_constant<'s>(
    name: &Token<'s>,
    cursor: &mut Cursor<'_, 's>,
    fields: &mut Fields<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let values = fields.values();
    let start = *cursor;
    let value = match read_definition(cursor, values, cx) {
        Ok(value) => value,
        Err(error) => {
            // The uses of the name then draw no messages of their own.
            _ = values.symbols_mut().define_constant(name, Value::Failed, cx);
            return Err(error);
        }
    };
    // A name that is made of one other belongs to the section of that.
    let mut terms = values.nodes().iter().filter(|node| matches!(node, Node::Symbol(_) | Node::Here(_)));
    let section = match (terms.next(), terms.next()) {
        (Some(&Node::Symbol(only)), None) => values.symbols().object().details.facts[only].section,
        _ => values.sections().current(),
    };
    let Some(symbol) = fields.symbols().define_constant(name, value, cx)? else { return Ok(()) };
    fields.symbols().object_mut().details.facts[symbol].section = section;
    if let Value::Computed(expr) = value {
        fields.add_record(Target::Symbol(symbol), expr, cursor.since(start), cx)?.section = section;
    }
    Ok(())
}

#[inline]
fn read_definition<'s>(
    cursor: &mut Cursor<'_, 's>,
    values: &mut Values<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<Value> {
    let tokens = values.parse(cursor, cx)?;
    let evaluation = values.evaluate();
    if evaluation.unknown.is_some() || evaluation.kind != ValueKind::Constant {
        return Ok(Value::Computed(values.store_nodes()));
    }
    Ok(Value::Constant(narrowed(evaluation.value_at(tokens)?, || span_of(tokens), cx)))
}

/// `UNDEFINE name, ...`.
pub fn undefine_all(operands: Cursor, symbols: &mut Symbols, sums: &mut Sums, cx: &Context) -> Result<()> {
    for_each_name(operands, |name| {
        check_name(name, cx)?;
        undefine(name.text, symbols, sums);
        Ok(())
    })
}

/// The sums in `DEFL` texts may have counted on the name's value, so they hear of it too.
pub fn undefine(name: &[u8], symbols: &mut Symbols, sums: &mut Sums) {
    sums.note_change_of(name);
    symbols.undefine(name);
}
