//! The warning `auto-index`. Each dialect finds its own pointers that lie at 020 to 037 by chance.

use crate::machines::nova::checks;
use crate::machines::nova::isa::memory_map::AUTO_INCREMENTED;
use crate::machines::nova::isa::spelling::octal;
use crate::source::{Diagnostic, Place, quoted};

/// For the `@` at `place`, which goes through the word at `address`.
pub fn stepped_pointer(place: Place, address: u32, label: Option<&[u8]>) -> Diagnostic {
    let way = label.map(|label| format!(" by way of {}", quoted(label))).unwrap_or_default();
    let step = if AUTO_INCREMENTED.contains(&address) { "adds 1 to" } else { "takes 1 from" };
    let message = format!("`@` goes through {}{way}, so the CPU {step} that word before each use", octal(address));
    Diagnostic::named(&checks::AUTO_INDEX, place, message)
}
