//! Whether a value suits its field.
//!
//! Working programs cut many values on purpose: a mask with `~`, an address in a bank, a C compiler's integers. So a
//! value that does not fit is judged by how its operand is written. The assembler and the linker both come here.

use std::ops::RangeInclusive;

use super::contents::{Details, Record, Target};
use super::wording::hex;
use crate::machines::z80::checks;
use crate::machines::z80::isa::{Class, Usage};
use crate::object::{BinaryOp, ModuleId, Modules, Node, SymbolRef, Value, resolve};
use crate::source::{Diagnostic, Place, Sources, Span, decimal, quoted, range_hint};

const HIGH_PAGE: RangeInclusive<i64> = 0xff00..=0xffff;
/// The complements of the bytes from 128 up.
const COMPLEMENTS: RangeInclusive<i64> = -256..=-129;

/// Where a value goes.
#[derive(Clone, Copy)]
pub struct Slot {
    pub class: Class,
    pub usage: Usage,
}

/// How an operand is written.
pub struct WrittenOperand<'a, 's> {
    pub modules: &'a Modules<'s>,
    pub module: ModuleId,
    pub nodes: &'a [Node],
    pub has_complement: bool,
    /// A label under `PHASE` looks like a constant.
    pub has_phased_label: bool,
    /// A C compiler wrote it, and C says that values are cut.
    pub is_compiled: bool,
    pub span: Span,
}

impl Slot {
    /// Nothing for an assignment.
    #[inline]
    pub fn of(record: &Record) -> Option<Self> {
        let Target::Field(class) = record.target else { return None };
        Some(Self { class, usage: record.usage })
    }

    /// Whether the linker judges it. A word may hold an address in a bank, so it is judged only if its source knows it.
    #[inline]
    pub fn is_byte(self) -> bool {
        matches!(self.class, Class::U8 | Class::S8 | Class::H8 | Class::U8To16 | Class::U8To24)
    }

    /// Whether `value` is right here, however it is written.
    #[inline]
    pub fn takes(self, value: i64) -> bool {
        self.range().contains(&value)
    }

    #[inline]
    fn range(self) -> RangeInclusive<i64> {
        match (self.class, self.usage) {
            (Class::S8, _) | (Class::U8, Usage::Signed) => -128..=127,
            (Class::U8To16 | Class::U8To24, _) | (Class::U8, Usage::Forward) => 0..=255,
            (Class::U8, _) => -128..=255,
            (Class::H8, _) => HIGH_PAGE,
            // Down to -2^n a sum comes out right: `ld de,-40000` before `add hl,de`.
            (Class::U16 | Class::U16Be, _) => -(1 << 16)..=(1 << 16) - 1,
            (Class::U24, _) => -(1 << 24)..=(1 << 24) - 1,
            (Class::S32, _) => -(1 << 32)..=(1 << 32) - 1,
            // Their fields have a range.
            (Class::J8 | Class::J16 | Class::S8To16 | Class::S8To24, _) => i64::MIN..=i64::MAX,
        }
    }

    /// For a value that it does not [take](Self::takes). Nothing if it is cut on purpose.
    #[cold]
    pub fn judge(self, value: i64, operand: &WrittenOperand, sources: &Sources) -> Option<Diagnostic> {
        let subject = operand.subject(sources);
        let range = self.range();
        let named = |check, advice: String| {
            let help = format!("{}; {advice}", range_hint(value, &range, decimal));
            let detail =
                if subject == quoted(value.to_string()) { String::new() } else { format!(", with the value {value}") };
            Some(Diagnostic::named(check, operand.span, format!("{subject} is out of range{detail}")).help(help))
        };
        match (self.class, self.usage) {
            (Class::H8, usage) => judge_page(value, usage, operand, &subject),
            (Class::U8, Usage::Value | Usage::Count) => {
                let is_complement = COMPLEMENTS.contains(&value);
                let is_full_count = self.usage == Usage::Count && value == 256 && operand.is_bare_constant();
                let is_spared = operand.is_compiled
                    || is_full_count
                    || (is_complement && (operand.has_complement || operand.has_name()));
                if operand.is_high_byte() || (is_spared && operand.has_complement) {
                    return None;
                }
                let check = if is_spared { &checks::ODD_VALUE } else { &checks::VALUE_RANGE };
                named(check, "`& 255` takes the low byte".into())
            }
            (Class::S8, _) | (Class::U8, Usage::Signed) => {
                named(&checks::VALUE_RANGE, format!("the CPU would read it as {}", value as i8))
            }
            _ if self.is_byte() => named(&checks::VALUE_RANGE, format!("the CPU would read it as {}", value as u8)),
            (_, Usage::Memory | Usage::Target) if operand.has_name() => None,
            _ if operand.is_compiled || operand.has_phased_label => None,
            (Class::S32, _) => named(&checks::VALUE_RANGE, "`% (1 << 32)` takes the low bits".into()),
            _ => named(&checks::VALUE_RANGE, format!("`& ${:x}` takes the low bits", range.end())),
        }
    }
}

fn judge_page(value: i64, usage: Usage, operand: &WrittenOperand, subject: &str) -> Option<Diagnostic> {
    let is_offset = (0..=0xff).contains(&value) && (usage == Usage::PageOffset || !operand.is_bare_label());
    let is_banked = value > 0xffff && HIGH_PAGE.contains(&(value & 0xffff)) && operand.is_bare_label();
    let is_sign_extended = (-256..0).contains(&value) && usage != Usage::PageOffset;
    if is_offset || is_banked || is_sign_extended {
        return None;
    }
    let address = if usage == Usage::PageOffset { value.wrapping_add(*HIGH_PAGE.start()) } else { value };
    let message = format!("{subject} gives the address {}, which is outside $FF00 to $FFFF", hex(address));
    let help =
        format!("`ld` with a plain address reaches it; `& 255` takes it for ${:04X}", HIGH_PAGE.start() | value & 0xff);
    Some(Diagnostic::named(&checks::WRONG_PAGE, operand.span, message).help(help))
}

impl<'a, 's> WrittenOperand<'a, 's> {
    pub fn of(record: &Record, details: &Details, modules: &'a Modules<'s>, module: ModuleId) -> Self {
        Self {
            modules,
            module,
            nodes: modules[module].exprs.nodes(record.expr),
            has_complement: details.has_complement(record),
            has_phased_label: false,
            is_compiled: details.is_compiled(record),
            span: record.span,
        }
    }

    /// An object file does not keep the operand's spelling.
    fn subject(&self, sources: &Sources) -> String {
        match sources.spelling(self.span) {
            [] => "an operand".into(),
            spelling => quoted(spelling),
        }
    }

    fn has_name(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Symbol(_) | Node::Here(_)))
    }

    fn is_bare_label(&self) -> bool {
        let [Node::Symbol(symbol)] = *self.nodes else { return false };
        matches!(resolve(self.modules, SymbolRef { module: self.module, symbol }).1.value, Value::At(_))
    }

    fn is_bare_constant(&self) -> bool {
        matches!(self.nodes, [Node::Symbol(_)]) && !self.is_bare_label()
    }

    /// `X/256` or `X>>8` of a label or an extern, or a name for that. In a bank it has more than eight bits.
    fn is_high_byte(&self) -> bool {
        const MOST_ALIASES: usize = 16;
        let mut module = self.module;
        let mut nodes = self.nodes;
        for _ in 0..MOST_ALIASES {
            let [Node::Symbol(symbol)] = *nodes else { break };
            let (at, symbol) = resolve(self.modules, SymbolRef { module, symbol });
            let Value::Computed(expr) = symbol.value else { break };
            module = at.module;
            nodes = self.modules[module].exprs.nodes(expr);
        }
        let ([whole @ .., Node::Number(256), Node::Binary(BinaryOp::Divide)]
        | [whole @ .., Node::Number(8), Node::Binary(BinaryOp::ShiftRight)]) = nodes
        else {
            return false;
        };
        let may_be_address = |node: &Node| match *node {
            Node::Symbol(symbol) => !matches!(self.modules[module].symbols[symbol].value, Value::Constant(_)),
            _ => matches!(node, Node::Here(_)),
        };
        self.has_phased_label || whole.iter().any(may_be_address)
    }
}

/// Whether a value keeps its meaning when it is cut to 32 bits, as that of a symbol or a constant operand is.
#[inline]
pub fn fits_32_bits(value: i64) -> bool {
    (i32::MIN.into()..=u32::MAX.into()).contains(&value)
}

#[cold]
pub fn long_number(subject: &str, value: i64, place: impl Into<Place>) -> Diagnostic {
    let message = format!("{subject} does not fit in 32 bits, with the value {value}");
    Diagnostic::named(&checks::LONG_NUMBER, place, message).help(format!("its low 32 bits are {}", value as i32))
}
