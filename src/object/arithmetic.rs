//! What the operators compute.

use super::{BinaryOp, Node, UnaryOp};

/// How a language computes, in signed 64 bits.
#[derive(Debug)]
pub struct Arithmetic {
    /// The bits that `~` keeps.
    pub complement_mask: i64,
    /// Overflow wraps, and a wild shift count shifts everything out. Otherwise both are errors.
    pub wraps: bool,
    /// A value is cut to this many bits, with its sign, when it becomes a constant's.
    pub constant_bits: u32,
}

/// A value, or the reason why there is none.
type Outcome<T = i64> = Result<T, &'static str>;

/// The low `bits` of `value`, as a signed number.
#[inline]
pub(super) fn sign_extended(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

impl Arithmetic {
    #[inline]
    pub fn unary(&self, op: UnaryOp, value: i64) -> Outcome {
        match op {
            UnaryOp::Negate => self.judge(value.overflowing_neg()),
            UnaryOp::Complement => Ok(!value & self.complement_mask),
            UnaryOp::Not => Ok((value == 0).into()),
        }
    }

    #[inline]
    pub fn binary(&self, op: BinaryOp, left: i64, right: i64) -> Outcome {
        use BinaryOp::*;
        let is_wild_shift = !(0..64).contains(&right);
        Ok(match op {
            Divide | Remainder if right == 0 => return Err("division by zero"),
            Power if right < 0 => return Err("an exponent cannot be negative"),
            ShiftLeft | ShiftRight if is_wild_shift && !self.wraps => return Err("a shift count must be from 0 to 63"),
            ShiftLeft if is_wild_shift => 0,
            ShiftRight if is_wild_shift => left >> 63,
            Power => self.judge(power(left, right))?,
            Multiply => self.judge(left.overflowing_mul(right))?,
            Divide => self.judge(left.overflowing_div(right))?,
            Remainder => left.wrapping_rem(right),
            Add => self.judge(left.overflowing_add(right))?,
            Subtract => self.judge(left.overflowing_sub(right))?,
            ShiftLeft => self.judge((left << right, left << right >> right != left))?,
            ShiftRight => left >> right,
            Less => (left < right).into(),
            LessOrEqual => (left <= right).into(),
            Greater => (left > right).into(),
            GreaterOrEqual => (left >= right).into(),
            Equal => (left == right).into(),
            NotEqual => (left != right).into(),
            BitAnd => left & right,
            BitXor => left ^ right,
            BitOr => left | right,
            And => (left != 0 && right != 0).into(),
            Or => (left != 0 || right != 0).into(),
        })
    }

    #[inline]
    fn judge(&self, (result, overflowed): (i64, bool)) -> Outcome {
        if overflowed && !self.wraps { Err("the result does not fit in 64 bits") } else { Ok(result) }
    }

    /// Replaces an operator's operands, on top of `stack`, with its result.
    #[inline]
    pub fn apply(&self, operator: Node, stack: &mut Vec<i64>) -> Outcome<()> {
        let (result, operands) = match (operator, stack.as_slice()) {
            (Node::Unary(op), &[.., value]) => (self.unary(op, value)?, 1),
            (Node::Binary(op), &[.., left, right]) => (self.binary(op, left, right)?, 2),
            (Node::Choose, &[.., condition, then, otherwise]) => (if condition != 0 { then } else { otherwise }, 3),
            _ => unreachable!("the parser gives every operator its operands"),
        };
        stack.truncate(stack.len() - operands);
        stack.push(result);
        Ok(())
    }

    /// Adds an operator to postfix `nodes`, or its result if its operands are numbers.
    #[inline]
    pub fn fold(&self, operator: Node, nodes: &mut Vec<Node>) -> Outcome<()> {
        let (node, operands) = match (operator, nodes.as_slice()) {
            (Node::Unary(op), &[.., Node::Number(value)]) => (Node::Number(self.unary(op, value)?), 1),
            (Node::Binary(op), &[.., Node::Number(left), Node::Number(right)]) => {
                (Node::Number(self.binary(op, left, right)?), 2)
            }
            (Node::Choose, &[.., Node::Number(condition), then @ Node::Number(_), otherwise @ Node::Number(_)]) => {
                (if condition != 0 { then } else { otherwise }, 3)
            }
            _ => (operator, 0),
        };
        nodes.truncate(nodes.len() - operands);
        nodes.push(node);
        Ok(())
    }
}

/// The standard library's exponent has only 32 bits, so the halves are raised apart.
fn power(base: i64, exponent: i64) -> (i64, bool) {
    let high = (exponent >> 32) as u32;
    let low = exponent as u32;
    let (result, overflowed) = base.overflowing_pow(low);
    let high_factor = base.wrapping_pow(1 << 16).wrapping_pow(1 << 16).wrapping_pow(high);
    (result.wrapping_mul(high_factor), overflowed || (high > 0 && base.unsigned_abs() > 1))
}
