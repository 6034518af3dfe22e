//! The advice that several machines share. Each lists what applies to it.

use crate::source::{Check, Level};

pub static STACK_BALANCE: Check = Check {
    name: "stack-balance",
    level: Level::Advice,
    cause: "One path through a routine [returns with a push left](analysis.md#stack-balance), and another does not.",
};

pub static UNREACHABLE: Check = Check {
    name: "unreachable",
    level: Level::Advice,
    cause: "Instructions with no label [follow one that never goes on](analysis.md#unreachable).",
};

pub static UNUSED_LABEL: Check = Check {
    name: "unused-label",
    level: Level::Advice,
    cause: "Nothing names a label, no directive exports it, and it is not the entry.",
};
