//! Audr32's named errors and warnings.

crate::source::checks! {
    /// `sub mul div idiv and or xor test shl shr` have a pointer, then a register or a pointer. The original VM swaps
    /// those two modes.
    Warning MISREAD_BY_VM = "misread-by-vm";
    /// `#org` leaves the base that the `mf` header gives.
    Warning ORG_IN_MF = "org-in-mf";
    /// The program is longer than its size. It is written whole.
    Warning OVER_SIZE = "over-size";
    /// A label is defined again, or shares its name with a `#define`.
    Warning REDEFINITION = "redefinition";
    shared crate::syntax::checks::TEXT_AS_VALUE, crate::syntax::checks::STRAY_QUOTE;
}
