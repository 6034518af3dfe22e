//! A program as records.

use tiny_sort::stable::sort_by_key;

use crate::program::Program;
use crate::source::{Diagnostic, Place, Result, limits};

const BYTES_PER_RECORD: u64 = 16;
/// A full record's text is about this many times its data.
const GROWTH: u64 = 3;

/// The data of one record. Records end at multiples of their size, so none crosses a 64 KiB boundary.
struct Record<'a> {
    address: u32,
    data: &'a [u8],
}

fn records(program: &Program) -> Result<Vec<Record<'_>>> {
    let mut segments: Vec<_> = program.segments.iter().filter(|segment| !segment.bytes.is_empty()).collect();
    sort_by_key(&mut segments, |segment| segment.address);
    let mut records = Vec::new();
    let mut address = 0;
    let mut text_size = 0;
    for segment in segments {
        let refuse = |why| Err(Diagnostic::error(Place::Nowhere, format!("the bytes at {} {why}", segment.address)));
        let start = (segment.address.0 as u64).saturating_mul(program.unit.bytes() as u64);
        if start < address {
            return refuse("overlap others, and this format holds one byte for each address");
        } else if start.saturating_add(segment.bytes.len() as u64) > 1 << 32 {
            return refuse("run past the 32-bit addresses of this format");
        }
        limits::RECORDS_SIZE.spend(&mut text_size, segment.bytes.len() as u64 * GROWTH, Place::Nowhere)?;
        let mut rest = segment.bytes.as_slice();
        address = start;
        while !rest.is_empty() {
            let room = BYTES_PER_RECORD - address % BYTES_PER_RECORD;
            let data;
            (data, rest) = rest.split_at(rest.len().min(room as usize));
            records.push(Record { address: address as u32, data });
            address += data.len() as u64;
        }
    }
    Ok(records)
}

fn push_line(text: &mut Vec<u8>, mark: &str, fields: &[&[u8]], checksum_of_sum: fn(u8) -> u8) {
    let bytes = || fields.iter().copied().flatten().copied();
    let checksum = checksum_of_sum(bytes().fold(0, u8::wrapping_add));
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    text.extend_from_slice(mark.as_bytes());
    text.extend(bytes().chain([checksum]).flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
    text.push(b'\n');
}

pub fn intel_hex(program: &Program) -> Result<Vec<u8>> {
    const DATA: u8 = 0;
    const END_OF_FILE: u8 = 1;
    const EXTENDED_LINEAR_ADDRESS: u8 = 4;
    let mut text = Vec::new();
    let mut line = |kind: u8, offset: u16, data: &[u8]| {
        push_line(&mut text, ":", &[&[data.len() as u8], &offset.to_be_bytes(), &[kind], data], u8::wrapping_neg);
    };
    let mut page = 0;
    for Record { address, data } in records(program)? {
        if (address >> 16) as u16 != page {
            page = (address >> 16) as u16;
            line(EXTENDED_LINEAR_ADDRESS, 0, &page.to_be_bytes());
        }
        line(DATA, address as u16, data);
    }
    line(END_OF_FILE, 0, &[]);
    Ok(text)
}

pub fn s_records(program: &Program) -> Result<Vec<u8>> {
    let records = records(program)?;
    let entry = program.entry_or_start().0.saturating_mul(program.unit.bytes() as i64) as u32;
    let (width, data_mark, end_mark) = match records.last().map_or(0, |record| record.address).max(entry) {
        ..=0xffff => (2, "S1", "S9"),
        0x1_0000..=0xff_ffff => (3, "S2", "S8"),
        _ => (4, "S3", "S7"),
    };
    let mut text = Vec::new();
    let mut line = |mark: &str, width: usize, address: u32, data: &[u8]| {
        let count = (width + data.len() + 1) as u8;
        push_line(&mut text, mark, &[&[count], &address.to_be_bytes()[4 - width..], data], |sum| !sum);
    };
    line("S0", 2, 0, &[]);
    for Record { address, data } in records {
        line(data_mark, width, address, data);
    }
    line(end_mark, width, entry, &[]);
    Ok(text)
}
