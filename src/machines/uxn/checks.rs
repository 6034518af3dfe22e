//! Uxn's named errors and warnings.

crate::source::checks! {
    /// The ROM has no bytes.
    Warning EMPTY_ROM = "empty-rom";
    /// Modern ignores a token such as `[LIT`.
    Warning GLUED_BRACKET = "glued-bracket";
    /// In classic, a token such as `(note)` opens a comment, which it does not close.
    Warning GLUED_COMMENT = "glued-comment";
    /// A label is defined above 10000.
    Warning LABEL_PAST_END = "label-past-end";
    /// Modern writes over a byte that is not zero.
    Warning OVERWRITE = "overwrite";
    /// A `\+` in the main file names nothing.
    Warning UNMATCHED_EXPORT = "unmatched-export";
    /// Nothing uses a label. Names that start with A-Z are exempt, as are `-D` constants and, in modern, labels at
    /// 0100.
    Warning UNUSED_LABEL = "unused-label";
}
