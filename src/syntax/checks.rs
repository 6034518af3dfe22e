//! The checks of the macro layer. Each machine lists those that its language can draw.

use crate::source::{Check, Severity};

pub static TEXT_AS_VALUE: Check = Check {
    name: "text-as-value",
    level: Severity::Error,
    cause: "A macro's argument is an expression, and an operator of the body [binds into it](macros.md#macros) and \
            changes its value: `v*2` with `1+2`. Spared: a use that gives the same value, as `v+1` does.",
};

pub static STRAY_QUOTE: Check = Check {
    name: "stray-quote",
    level: Severity::Warning,
    cause: "A string in skipped text spans lines, and hides an `.else` or the end of a block. It is still a string.",
};
