//! Uxn's named errors and warnings.

use crate::analysis::checks as advice;

crate::source::checks! {
    /// Modern would drop a token such as `[LIT`: what follows the bracket is an opcode, a number, a macro or a label,
    /// or starts with a rune other than a bracket. Any other, such as `[section`, is spared.
    Error GLUED_BRACKET = "glued-bracket";
    /// A comment opens with a glued `(`, and a glued `)` that balances it does not close it: `(note)`, `(a note)`.
    /// `(doc text )` is spared.
    Error GLUED_COMMENT = "glued-comment";
    /// A label above 10000 is used. One at 10000, or one that nothing uses, is spared.
    Error LABEL_PAST_END = "label-past-end";
    /// Modern writes over a `BRK`, a reference, or another byte that is not zero. Filling in padding or zeros is spared.
    Error OVERWRITE = "overwrite";
    /// In modern, `$` just after a label covers bytes that are already written, runs from the zero page over 0100, or
    /// passes 10000. To fill it in later is spared, and so is to end at 0100 or 10000.
    Error RESERVE_OVERLAP = "reserve-overlap";
    /// The ROM has no bytes.
    Warning EMPTY_ROM = "empty-rom";
    /// A `\+` in the main file names nothing.
    Warning UNMATCHED_EXPORT = "unmatched-export";
    /// Nothing uses a label. Names that start with A-Z are exempt, as are `-D` constants and, in modern, labels at
    /// 0100.
    Warning UNUSED_LABEL = "unused-label";
    /// `.name` of a label above 00ff stands just before `LDZ`, `STZ`, `DEI` or `DEO`, with or without `2` and `k`.
    /// Elsewhere it is a way to take the low byte.
    Warning WRONG_PAGE = "wrong-page";
    /// A bare word calls a label below 0100, or `,name` stands just before `LDA` or `STA`, with or without `2` and `k`.
    /// `;name LDZ` is an idiom, and is spared.
    Warning WRONG_RUNE = "wrong-rune";
    /// A routine does not do what [the comment after its label](analysis.md#stack-effect) says.
    Advice STACK_EFFECT = "stack-effect";
    shared advice::UNREACHABLE;
}
