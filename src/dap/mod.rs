//! The Debug Adapter Protocol: a thin face on [`crate::run::debug`].
//!
//! It takes messages and gives messages. Whoever owns the pipes also builds the program when a launch is asked for, and
//! lends the debugger to each call from then on.

mod adapter;
mod breakpoints;
mod client;
mod inspection;
mod memory;
mod output;
mod stops;

pub use self::adapter::{Adapter, Demand, Launch, Pace};
