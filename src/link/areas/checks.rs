//! The checks of memory areas. Each machine that has one lists it after `shared`.

use crate::source::{Check, Level};

pub static LOST_DATA: Check = Check {
    name: "lost-data",
    level: Level::Error,
    cause: "Code, or data other than zeros and filler, lies in a [RAM area](memory.md), which no output holds.",
};

pub static CROSS_BANK: Check = Check {
    name: "cross-bank",
    level: Level::Warning,
    cause: "A jump or a call goes from one [bank](memory.md#banks) to a label in another bank of the same area.",
};
