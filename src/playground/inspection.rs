//! Registers, calls, data and memory, as the page shows them.

use serde_json::{Value, json};

use crate::object::Address;
use crate::run::debug::view::{Variable, View};

const MOST_CALLS: usize = 64;
const MOST_DATA: usize = 200;
const ROWS_OF_MEMORY: u64 = 6;
const BYTES_IN_A_ROW: usize = 8;

/// `address` is an expression for the view of memory. With none, that starts at the next instruction.
pub fn describe(view: View, address: &str) -> Value {
    let pair = |Variable { name, value, .. }| json!({ "name": name, "value": value });
    let registers = view.registers().into_iter().map(|register| in_hex(register, view)).chain(view.stacks());
    let calls = view.call_stack().take(MOST_CALLS).map(|frame| {
        let file = frame.location.map(|location| location.path.to_string_lossy());
        json!({ "name": frame.name, "file": file, "line": frame.location.map(|location| location.line) })
    });
    let start = if address.trim().is_empty() { Ok(view.system.program_counter().0) } else { view.evaluate(address) };
    json!({
        "instructions": view.system.tracker().instructions,
        "cycles": view.system.tracker().cycles,
        "registers": Vec::from_iter(registers.map(pair)),
        "calls": Vec::from_iter(calls),
        "data": Vec::from_iter(view.data().iter().take(MOST_DATA).map(|datum| pair(view.show(datum)))),
        "memory": start.map_or_else(|refusal| refusal, |start| memory(Address(start), view)),
    })
}

/// Each keeps its width, so that the others stay where they are.
fn in_hex(register: Variable, view: View) -> Variable {
    let known = view.system.properties().registers.iter().find(|known| known.name == register.name);
    let digits = known.map_or(0, |known| known.bits.div_ceil(4) as usize);
    Variable { value: format!("{:0digits$x}", register.number.unwrap_or(0)), ..register }
}

fn memory(start: Address, view: View) -> String {
    if view.system.cell_of(start).is_none() {
        return format!("there is no memory at {start}");
    }
    let unit = view.system.properties().unit;
    let width = unit.count(BYTES_IN_A_ROW) as u64;
    let row = |address: Address| {
        let bytes = Some(view.memory(address, width)).filter(|bytes| !bytes.is_empty())?;
        let shown =
            |value| u8::try_from(value).ok().filter(|byte| (b' '..=b'~').contains(byte)).map_or('·', char::from);
        Some(format!("{:04x}  {}  {}", address.0, unit.hex(&bytes), String::from_iter(unit.values(&bytes).map(shown))))
    };
    Vec::from_iter((0..ROWS_OF_MEMORY).map_while(|index| row(start + index * width))).join("\n")
}
