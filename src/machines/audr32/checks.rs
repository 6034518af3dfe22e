//! Audr32's named errors and warnings.

use crate::analysis::checks as advice;
use crate::link::areas::checks::{CROSS_BANK, LOST_DATA};

crate::source::checks! {
    /// `!` stands just before a value, where it would be read as a blank: `push !5`. `!(5)` is the operator.
    Error IGNORED_NOT = "ignored-not";
    /// The VM divides wrongly in every encoding: `div REGISTER, POINTER`, `idiv POINTER, REGISTER`, and `div` or `idiv`
    /// with `ax` as an operand. `[ax]` is spared.
    Error MISREAD_BY_VM = "misread-by-vm";
    /// A constant worth 8, 16 or 32 stands before a pointer's only colon, where it is read as the base: `[BYTE:cell]`.
    Error NAMED_SIZE = "named-size";
    /// `#org` gives another address than the base in the `mf` header.
    Error ORG_IN_MF = "org-in-mf";
    /// The program is longer than its size. A size of 0 is none.
    Error OVER_SIZE = "over-size";
    /// A name has several definitions, not all by `#define`, and is used in a file that does not hold exactly one of
    /// them. The `mf` header uses `main`.
    Error REDEFINITION = "redefinition";
    /// A label is spelled like a register, and an operand spells it.
    Error REGISTER_AS_NAME = "register-as-name";
    /// A result that goes into the output or sets the origin lies outside -2^31 to 2^32-1, or `mov` stores a value
    /// through a pointer of 8 or 16 bits that `.byte` or `.word` would refuse. A pointer's offset with `-NAME` is
    /// spared, since addresses wrap.
    Error VALUE_RANGE = "value-range";
    /// A conditional jump comes just after arithmetic, which sets no flags, with no `cmp` or `test` between the jump and
    /// the label above. To move `sp` after a `call` is spared, since the routine may have set them.
    Warning STALE_FLAGS = "stale-flags";
    shared crate::syntax::checks::TEXT_AS_VALUE, crate::syntax::checks::STRAY_QUOTE, LOST_DATA, CROSS_BANK,
        advice::STACK_BALANCE, advice::UNREACHABLE, advice::UNUSED_LABEL;
}
