//! The types of values. An a.out can add a label's address to a word once or twice, and nothing else, so only sums of
//! those shapes are allowed, whatever the output format.

use super::grammar::GRAMMAR;
use crate::machines::nova::isa::INDIRECT_WORD;
use crate::object::{Anchor, BinaryOp, Domain, Location, Module, SymbolId, UnaryOp, Value};
use crate::source::{Diagnostic, Result, Span};

/// The number is how many times a label's address is in the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Absolute = 0,
    Address = 1,
    BytePointer = 2,
}

/// `number`, plus the address of `place` as many times as the type says.
#[derive(Clone, Copy)]
pub struct TypedValue {
    pub of_type: Type,
    pub number: i64,
    /// Absent if the label is not defined in this run.
    pub place: Option<Location>,
    /// The address that went into the value. An absolute value has one if it came of a difference of addresses.
    pub anchor: Option<Anchor>,
    /// A difference of addresses went into `number`.
    pub is_measured: bool,
}

/// What may stand before the expression of a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    None,
    Indirect,
    LeftByte,
    RightByte,
}

impl TypedValue {
    #[inline]
    pub fn absolute(number: i64) -> Self {
        Self { of_type: Type::Absolute, number, place: None, anchor: None, is_measured: false }
    }

    #[inline]
    pub fn address(anchor: Anchor, place: Option<Location>) -> Self {
        Self { of_type: Type::Address, number: 0, place, anchor: Some(anchor), is_measured: false }
    }

    /// The label of an address or a byte pointer, unless that is `.`.
    pub fn label(&self) -> Option<SymbolId> {
        if let Some(Anchor::Label(label)) = self.anchor { Some(label) } else { None }
    }

    pub fn describe(&self, module: &Module) -> String {
        match (self.of_type, self.anchor) {
            (Type::Address, Some(anchor)) => anchor.describe(module),
            (Type::BytePointer, Some(anchor)) => format!("a byte pointer to {}", anchor.describe(module)),
            _ => format!("the number {}", self.number),
        }
    }

    /// The number, for an operand that takes nothing else.
    pub fn as_absolute(&self, what: &str, module: &Module, span: Span) -> Result<i64> {
        if self.of_type != Type::Absolute {
            return Err(Diagnostic::error(span, format!("{what} must be a number, not {}", self.describe(module))));
        }
        Ok(self.number)
    }

    /// The value with `@`, `<` or `>` before it.
    #[inline]
    pub fn after(self, prefix: Prefix, module: &Module, span: Span) -> Result<Self> {
        let (of_type, added) = match (prefix, self.of_type) {
            (Prefix::None, _) => return Ok(self),
            (Prefix::Indirect, Type::Absolute | Type::Address) => (self.of_type, INDIRECT_WORD.into()),
            (Prefix::LeftByte, Type::Address) => (Type::BytePointer, 0),
            (Prefix::RightByte, Type::Address) => (Type::BytePointer, 1),
            (Prefix::Indirect, _) => {
                return Err(Diagnostic::error(span, format!("`@` cannot go before {}", self.describe(module))));
            }
            _ => {
                return Err(Diagnostic::error(
                    span,
                    format!("`<` and `>` take an address, not {}", self.describe(module)),
                ));
            }
        };
        Ok(Self { of_type, number: self.number.wrapping_add(added), ..self })
    }
}

/// Values whose labels are those of `module`.
pub struct TypedDomain<'a, 's, F> {
    pub module: &'a Module<'s>,
    /// Gives the label to take for a name that is not defined, or refuses it.
    pub undefined: F,
}

/// Follows a name to its definition, or else to the undefined global that it means.
#[inline]
pub fn definition(module: &Module, mut symbol: SymbolId) -> SymbolId {
    while let Value::Bound(next) = module.symbols[symbol].value {
        symbol = next.symbol;
    }
    symbol
}

impl<F> TypedDomain<'_, '_, F> {
    #[cold]
    fn cannot_relocate(&self, culprit: TypedValue, span: Span) -> Diagnostic {
        Diagnostic::error(span, format!("this operation is not possible on {}", culprit.describe(self.module)))
            .help("an address can be doubled, have a number added or taken away, or be taken from another")
    }

    fn difference(&self, left: TypedValue, right: TypedValue, span: Span) -> Result<TypedValue> {
        let why = match left.place.zip(right.place) {
            Some((to, from)) if to.fragment == from.fragment => {
                let distance = i64::from(to.offset) - i64::from(from.offset);
                let numbers = compute(BinaryOp::Subtract, left.number, right.number, span)?;
                let number = compute(BinaryOp::Add, numbers, distance, span)?;
                let anchor = left.label().map(Anchor::Label).or(right.anchor);
                return Ok(TypedValue { anchor, is_measured: true, ..TypedValue::absolute(number) });
            }
            Some(_) => "they are in different segments",
            None => "one is not defined in this run",
        };
        let left = left.describe(self.module);
        let right = right.describe(self.module);
        Err(Diagnostic::error(span, format!("cannot take {right} from {left}: {why}")))
    }
}

#[inline]
fn compute(op: BinaryOp, left: i64, right: i64, span: Span) -> Result<i64> {
    GRAMMAR.arithmetic.binary(op, left, right).map_err(|why| Diagnostic::error(span, why))
}

impl<F: Fn(SymbolId, Span) -> Result<SymbolId>> Domain for TypedDomain<'_, '_, F> {
    type Value = TypedValue;

    #[inline]
    fn number(&self, number: i64) -> TypedValue {
        TypedValue::absolute(number)
    }

    fn here(&self, location: Location) -> TypedValue {
        TypedValue::address(Anchor::Here, Some(location))
    }

    #[inline]
    fn symbol(&mut self, symbol: SymbolId, span: Span) -> Result<TypedValue> {
        let mut label = definition(self.module, symbol);
        if self.module.symbols[label].value == Value::Undefined {
            label = (self.undefined)(label, span)?;
        }
        match self.module.symbols[label].value {
            Value::Constant(number) => Ok(TypedValue::absolute(number)),
            Value::Failed => Err(Diagnostic::already_reported()),
            value => Ok(TypedValue::address(Anchor::Label(label), value.location())),
        }
    }

    fn unary(&self, op: UnaryOp, value: TypedValue, span: Span) -> Result<TypedValue> {
        if value.of_type != Type::Absolute {
            return Err(self.cannot_relocate(value, span));
        }
        let number = GRAMMAR.arithmetic.unary(op, value.number).map_err(|why| Diagnostic::error(span, why))?;
        Ok(TypedValue { number, ..value })
    }

    fn binary(&self, op: BinaryOp, left: TypedValue, right: TypedValue, span: Span) -> Result<TypedValue> {
        use BinaryOp::{Add, Multiply, Subtract};
        use Type::{Absolute, Address, BytePointer};
        let shape = match (left.of_type, op, right.of_type) {
            (Absolute, _, Absolute) => TypedValue { anchor: left.anchor.or(right.anchor), ..left },
            (_, Add | Subtract, Absolute) => left,
            (Absolute, Add, _) => right,
            (Address, Multiply, Absolute) if right.number == 2 => TypedValue { of_type: BytePointer, ..left },
            (Absolute, Multiply, Address) if left.number == 2 => TypedValue { of_type: BytePointer, ..right },
            (Address, Subtract, Address) => return self.difference(left, right, span),
            _ if left.of_type == Absolute || (left.label().is_none() && right.of_type != Absolute) => {
                return Err(self.cannot_relocate(right, span));
            }
            _ => return Err(self.cannot_relocate(left, span)),
        };
        let is_measured = left.is_measured || right.is_measured;
        Ok(TypedValue { number: compute(op, left.number, right.number, span)?, is_measured, ..shape })
    }
}
