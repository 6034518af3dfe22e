//! The assemblers: a folder for each dialect, and what the two share.

pub mod auto_index;
pub mod dg;
pub mod dgnasm;
pub mod fields;
pub mod hints;

use super::checks;
use crate::source::{Diagnostic, Diagnostics, Place, quoted};
use crate::target::Define;

/// Warns of each `-D` that would be cut as a number in a source.
pub fn check_defines(defines: &[Define], diagnostics: &mut Diagnostics) {
    for Define { name, value } in defines {
        if value.unsigned_abs() > u16::MAX.into() {
            let message = format!("the value of {}, {value}, does not fit in 16 bits, and is cut", quoted(name));
            let warning = Diagnostic::named(&checks::ODD_VALUE, Place::Nowhere, message);
            diagnostics.push(warning.help("a larger value needs two words"));
        }
    }
}
