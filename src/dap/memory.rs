//! Memory, as bytes and as instructions.
//!
//! A reference is an address as the machine counts it, in words on the DCPU-16 and the Nova. To read and to write, an
//! offset counts bytes, and a word has its high byte first. Elsewhere clients work offsets out from the addresses that they
//! have been given, so those count addresses.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Answer, Client, Request};
use crate::object::Address;
use crate::run::debug::view::{Row, View};
use crate::run::debug::{Debugger, Refusal};
use crate::source::quoted;
use crate::target::parse_flag_number;

/// More than any machine has.
const MOST_BYTES: u64 = 1 << 25;
const MOST_ROWS: u64 = 1 << 16;

pub fn address_in(reference: &str) -> Result<Address, Refusal> {
    let address = parse_flag_number::<u32>(reference).map_err(|_| format!("{} is no address", quoted(reference)))?;
    Ok(Address(address.into()))
}

/// As many as it takes to hold so many bytes.
pub fn units_of(bytes: u64, view: View) -> u64 {
    bytes.div_ceil(view.system.properties().unit.bytes() as u64)
}

/// The address of the unit that holds a byte, and how many bytes of that unit come before it.
fn locate(reference: &str, offset: Option<i32>, view: View) -> Result<(Address, usize), Refusal> {
    let unit_bytes = view.system.properties().unit.bytes() as i64;
    let offset = i64::from(offset.unwrap_or(0));
    Ok((Address(address_in(reference)?.0 + offset.div_euclid(unit_bytes)), offset.rem_euclid(unit_bytes) as usize))
}

/// The protocol reads a number with no `0x` as decimal.
fn spelt(address: Address) -> String {
    if address.0 < 0 { address.0.to_string() } else { address.to_string() }
}

pub fn read(request: &Request, view: View) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Arguments {
        memory_reference: String,
        offset: Option<i32>,
        count: u64,
    }

    let Arguments { memory_reference, offset, count } = request.arguments()?;
    let (address, skipped) = locate(&memory_reference, offset, view)?;
    let count = count.min(MOST_BYTES) as usize;
    let units = units_of((skipped + count) as u64, view);
    let found = view.memory(address, units);
    let bytes = found.get(skipped..found.len().min(skipped + count)).unwrap_or_default();
    let unit = view.system.properties().unit;
    let absent =
        (unit.count(found.len()) as u64..units).take_while(|&offset| view.system.cell_of(address + offset).is_none());
    let unreadable = (absent.count() * unit.bytes()).min(count - bytes.len());
    Ok(json!({ "address": spelt(address), "data": BASE64_STANDARD.encode(bytes), "unreadableBytes": unreadable }))
}

pub fn write(request: &Request, debugger: &mut Debugger) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Arguments {
        memory_reference: String,
        offset: Option<i32>,
        allow_partial: Option<bool>,
        data: String,
    }

    let Arguments { memory_reference, offset, allow_partial, data } = request.arguments()?;
    let data = BASE64_STANDARD.decode(data).map_err(|error| format!("`data` is no Base64: {error}"))?;
    let view = debugger.view();
    let (address, skipped) = locate(&memory_reference, offset, view)?;
    // Half of a word may stay as it is.
    let mut bytes = view.memory(address, units_of((skipped + data.len()) as u64, view));
    let written = bytes.iter_mut().skip(skipped).zip(&data).map(|(old, &new)| *old = new).count();
    if written < data.len() && allow_partial != Some(true) {
        return Err(format!("there is no room for so much at {}", spelt(address)));
    }
    if written > 0 {
        debugger.store(view.assignment_to_memory(address, &bytes));
    }
    Ok(json!({ "offset": offset.unwrap_or(0), "bytesWritten": written }))
}

pub fn disassemble(request: &Request, client: &Client, view: View) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Arguments {
        memory_reference: String,
        offset: Option<i32>,
        instruction_offset: Option<i64>,
        instruction_count: u64,
    }

    let Arguments { memory_reference, offset, instruction_offset, instruction_count } = request.arguments()?;
    let rows_before = instruction_offset.unwrap_or(0);
    if instruction_count.max(rows_before.unsigned_abs()) > MOST_ROWS {
        return Err(format!("a request may reach at most {MOST_ROWS} instructions"));
    }
    let anchor = Address(address_in(&memory_reference)?.0 + i64::from(offset.unwrap_or(0)));
    let rows = view.listing(anchor, rows_before, instruction_count as usize);
    Ok(json!({ "instructions": Vec::from_iter(rows.into_iter().map(|row| describe(row, client, view))) }))
}

fn describe(Row { address, bytes, text, label, location }: Row, client: &Client, view: View) -> Value {
    let Some(text) = text else {
        // VS Code leaves out a row whose address is -1.
        return json!({ "address": spelt(address.max(Address(-1))), "instruction": "??", "presentationHint": "invalid" });
    };
    let bytes = view.system.properties().unit.hex(&bytes);
    let mut object = json!({ "address": spelt(address), "instruction": text, "instructionBytes": bytes });
    if let Some(label) = label {
        object["symbol"] = label.into();
    }
    if let Some(location) = location {
        client.place(&mut object, "location", location);
    }
    object
}
