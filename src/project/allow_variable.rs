//! `POLYASM_ALLOW`, which reaches the calls that `zcc` or a Makefile makes.

use crate::host::Environment;
use crate::machines::TARGETS;
use crate::source::{Diagnostic, Levels};
use crate::target::system::checks as run_checks;

const VARIABLE: &str = "POLYASM_ALLOW";

/// Gives a warning for each name that no target has. One setting may serve the builds of several machines.
pub fn allow_from_environment(levels: &mut Levels, environment: &dyn Environment) -> Vec<Diagnostic> {
    let Some(list) = environment.variable(VARIABLE) else { return Vec::new() };
    let list = list.to_string_lossy();
    let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
    levels.allowed.extend(names.clone().map(String::from));
    let known = Vec::from_iter(TARGETS.iter().flat_map(|target| target.checks).chain(run_checks::ALL).copied());
    names.filter_map(|name| Levels::warn_if_unknown(VARIABLE, name, &known)).collect()
}
