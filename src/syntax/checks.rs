//! The checks of the macro layer. Each machine lists those that its language can draw.

use crate::source::{Check, Level};

pub static TEXT_AS_VALUE: Check = Check {
    name: "text-as-value",
    level: Level::Error,
    cause: "A macro's argument is an expression, and an operator of the body [binds into it](macros.md#macros) and \
            changes its value: `v*2` with `1+2`. Spared: a use that gives the same value, as `v+1` does.",
};

pub static STRAY_QUOTE: Check = Check {
    name: "stray-quote",
    level: Level::Warning,
    cause: "A string in skipped text spans lines, and hides an `.else` or the end of a block. It is still a string.",
};
