//! The fields that the assembler fills in itself, and those that it leaves to the linker.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::expression::store_number;
use crate::machines::z80::asm::z88dk::output::{Evaluation, Fields, Symbols, Values};
use crate::machines::z80::isa::{Class, Usage};
use crate::machines::z80::object::{
    ARITHMETIC, Calculator, Object, Origin, Record, Slot, Target, ValueKind, WrittenOperand, location,
};
use crate::object::{Address, BinaryOp, Evaluator, ModuleId, Node, Value};
use crate::source::Diagnostic;

/// Takes out of `records` all that need no linker.
pub fn patch_fields(records: &mut Vec<Record>, fields: &mut Fields, cx: &mut Context) {
    let mut constants = Vec::new();
    let mut next_index = 0;
    records.retain_mut(|record| {
        next_index += 1;
        match record.target {
            Target::Symbol(symbol) => matches!(fields.symbols().get(symbol).value, Value::Computed(_)),
            Target::Field(class) => {
                let is_phased_jump = class.field().is_relative && fields.is_phased_jump(next_index - 1);
                !try_patch(record, class, is_phased_jump, &mut constants, fields.values(), cx)
            }
        }
    });
    records.shrink_to_fit();
    check_constants(&constants, fields.symbols(), cx);
}

/// Says whether the field has got its value. A record that is left, but may be a constant that misses its field, is
/// copied to `constants`.
#[inline]
fn try_patch(
    record: &mut Record,
    class: Class,
    is_phased_jump: bool,
    constants: &mut Vec<Record>,
    values: &mut Values,
    cx: &mut Context,
) -> bool {
    let evaluation = values.evaluate_stored(record.expr, record.section);
    let symbols = values.symbols_mut();
    let is_relative = class.field().is_relative;
    let is_patched = match evaluation.kind {
        _ if evaluation.unknown.is_some() || !evaluation.is_in_section => false,
        kind if is_phased_jump || !is_relative => kind == ValueKind::Constant,
        ValueKind::Constant => is_jump_to_offset(record, class, evaluation.value.unwrap_or(0), symbols, cx),
        _ => true,
    };
    if is_patched {
        patch(record, class, &evaluation, symbols, cx);
    } else if is_phased_jump {
        unphase_jump(record, symbols.object_mut());
    } else if !evaluation.has_address && !is_relative {
        let slot = Slot { class, usage: record.usage };
        let is_plain_byte = slot.is_byte() && matches!(record.usage, Usage::Value | Usage::Count);
        let may_miss = match evaluation.unknown {
            None => evaluation.value.is_ok_and(|value| !slot.takes(value)),
            Some(name) => matches!(symbols.get(name).value, Value::Computed(_)),
        };
        if may_miss && !is_plain_byte {
            constants.push(record.clone());
        }
    }
    is_patched
}

/// A relative jump to a number takes it for an offset, unless the source speaks of real addresses.
fn is_jump_to_offset(record: &Record, class: Class, target: i64, symbols: &Symbols, cx: &Context) -> bool {
    let Object { module, details } = symbols.object();
    let has_origin = matches!(details.placements[record.section].origin, Origin::At(_));
    let is_too_far = || class.field().store(target, address_of_field(record, class), &mut [0; 4]).is_err();
    let may_be_address = has_origin || (cx.options.origin.is_some() && is_too_far());
    !may_be_address && !symbols.has_phased_label(module.exprs.nodes(record.expr))
}

fn patch(record: &Record, class: Class, evaluation: &Evaluation, symbols: &mut Symbols, cx: &mut Context) {
    let value = match evaluation.value {
        Ok(value) => value,
        Err(reason) => return cx.report(Diagnostic::error(record.span, reason)),
    };
    // A word that holds a distance between labels is no constant of the source.
    if !evaluation.has_address || (Slot { class, usage: record.usage }).is_byte() {
        judge(record, value, symbols, cx);
    }
    let bytes = &mut symbols.object_mut().module.sections[record.section].bytes[record.patch as usize..];
    if let Err(miss) = class.field().store(value, address_of_field(record, class), bytes) {
        cx.report(miss.diagnose_at(record.span, cx.sources));
    }
}

/// As the source sees it: an offset, or an address under `PHASE`.
fn address_of_field(record: &Record, class: Class) -> Address {
    Address(i64::from(record.statement) + i64::from(record.size) - class.size() as i64)
}

/// A relative jump under `PHASE` as the linker must see it, which knows only where the bytes lie: `(TEXT)+$-N`.
fn unphase_jump(record: &mut Record, object: &mut Object) {
    let mut text = [b"(", &*object.text_of(record), b")+$-"].concat();
    let Object { module, details } = object;
    store_number(record.statement.into(), &mut text);
    record.text = details.add_text(&text);
    let here = Node::Here(location(record.section, record.statement));
    let phased = Node::Number(record.statement.into());
    let adjustment = [here, Node::Binary(BinaryOp::Add), phased, Node::Binary(BinaryOp::Subtract)];
    record.expr = module.exprs.add_with(record.expr, &adjustment);
}

/// Judges what the linker will not: words, and offsets that an object cannot tell from plain bytes.
fn check_constants(records: &[Record], symbols: &Symbols, cx: &mut Context) {
    let mut evaluator = Evaluator::new(symbols.object().module.alone(), &ARITHMETIC);
    for record in records {
        // With no addresses, only this source's constants give a value.
        if let Ok(value) = evaluator.evaluate(ModuleId::new(0), record.expr, |_, _| None) {
            judge(record, value, symbols, cx);
        }
    }
}

fn judge(record: &Record, value: i64, symbols: &Symbols, cx: &mut Context) {
    let Some(slot) = Slot::of(record).filter(|slot| !slot.takes(value)) else { return };
    let Object { module, details } = symbols.object();
    let mut operand = WrittenOperand::of(record, details, module.alone(), ModuleId::new(0));
    operand.has_phased_label = symbols.has_phased_label(operand.nodes);
    cx.report_all(slot.judge(value, &operand, cx.sources));
}

/// For the listing: each section's bytes with each record's value, were labels offsets and all else unknown 0.
pub fn provisional_bytes(object: &Object) -> Vec<Vec<u8>> {
    let mut sections = Vec::from_iter(object.module.sections.iter().map(|section| section.bytes.clone()));
    let mut calculator = Calculator::default();
    for record in &object.details.records {
        let evaluation =
            Evaluation::of(object.module.exprs.nodes(record.expr), record.section, object, &mut calculator);
        if let (Target::Field(class), Ok(value)) = (record.target, evaluation.value) {
            let bytes = &mut sections[record.section.index()][record.patch as usize..];
            _ = class.field().store(value, Address(class.field().addend), bytes);
        }
    }
    sections
}
