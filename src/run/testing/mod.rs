//! `polyasm test`: from a file of TOML to a verdict on each of its tests.
//!
//! A [`TestFile`] is read before anything is built. Once there is a program, each test is resolved to a
//! [`Test`](test::Test), whose names are all looked up. The [`Runner`] then loads the program once, and goes back to that state for
//! each combination of the test's variables.

mod combinations;
mod expectation;
mod file;
mod junit;
#[cfg(any(test, fuzzing))]
pub mod random_images;
mod runner;
mod sandbox;
mod scratch;
mod test;
mod toml_value;
mod trial;

pub use self::file::{Ready, TestFile, find_test_files};
pub use self::junit::{Suite, TestCase, junit_report};
pub use self::runner::Runner;
pub(super) use self::sandbox::MOST_OUTPUT;
pub(super) use self::scratch::Scratch;
pub(super) use self::trial::Case;
