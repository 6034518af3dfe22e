//! Running a program, testing it and debugging it.
//!
//! A [`Subject`] is a built program with all that is known of it. It boots a system, which knows only cells of memory.
//! The [`engine`] drives that system to its end. Only then are cells turned into source lines and labels: for a fault,
//! a warning or a report.

mod calendar;
pub mod debug;
mod disassembly;
mod engine;
mod expression;
mod fence;
mod messages;
mod report;
mod rom;
mod session;
mod source_map;
mod subject;
mod surroundings;
pub mod testing;

pub use self::calendar::Clock;
pub use self::expression::both_ways;
pub use self::report::Coverage;
pub use self::session::Run;
pub use self::subject::{Plan, Subject};
pub use self::surroundings::Console;
