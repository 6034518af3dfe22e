//! The DCPU-16's named errors and warnings.

crate::source::checks! {
    /// A module defines a label twice. The last definition counts.
    Warning DUPLICATE_LABEL = "duplicate-label";
    /// A label is named `_end`, and is ignored.
    Warning END_LABEL = "end-label";
    /// `.align` asks for more than 2, and does nothing.
    Warning IGNORED_ALIGN = "ignored-align";
    /// `add pc, N` or `sub pc, N` has a small N without `--short-literals`, so it takes two words and may miss.
    Warning LONG_RELATIVE_JUMP = "long-relative-jump";
    /// `.hidden` names no label of the module.
    Warning NOTHING_TO_HIDE = "nothing-to-hide";
    /// A label at a module's end names a word in [another part of
    /// memory](dcpu16-gc-and-overlays.md#references-to-a-label-in-an-overlay).
    Warning STRAYING_LABEL = "straying-label";
    /// The line is skipped.
    Warning UNKNOWN_DIRECTIVE = "unknown-directive";
}
