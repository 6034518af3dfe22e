//! Records as the program that they load.

use std::path::Path;

use bstr::ByteSlice;
use tiny_sort::stable::sort_by_key;

use super::RecordFormat;
use crate::object::{Address, Unit};
use crate::program::{Program, Segment};
use crate::source::text::lines;

/// The line of a fault, or 0 if it has none, and what is wrong.
pub type Fault = (usize, String);

/// Bytes at consecutive addresses.
struct Run {
    address: u64,
    bytes: Vec<u8>,
}

impl Run {
    fn end(&self) -> u64 {
        self.address + self.bytes.len() as u64
    }
}

/// What a line means, in either format.
enum Record {
    Data(Run),
    /// What the addresses of later records count from.
    Base(u64),
    Entry(u64),
    End {
        entry: Option<u64>,
    },
    Other,
}

impl RecordFormat {
    /// By the first line if that is a sound record, and else by the ending, so that a damaged file is not taken as raw.
    pub fn of(path: &Path, text: &[u8]) -> Option<Self> {
        let first_line = lines(text.trim_ascii_start()).next().unwrap_or_default().trim_ascii();
        let ending = path.extension().unwrap_or_default();
        let by_content = Self::ALL.into_iter().find(|format| format.record(first_line).is_ok());
        let has_ending = |format: &Self| format.endings().iter().any(|known| ending.eq_ignore_ascii_case(known));
        by_content.or(Self::ALL.into_iter().find(has_ending))
    }

    /// The program's segments are in the order of their addresses, with a gap between each two.
    pub fn decode(self, text: &[u8], cpu: &'static str, unit: Unit) -> Result<Program, Fault> {
        let mut data = Vec::new();
        let mut base = 0;
        let mut entry = None;
        // Many tools write S-records with no last record.
        let mut is_whole = self == Self::SRecords;
        for (line, number) in lines(text).map(<[u8]>::trim_ascii).zip(1..).filter(|(line, _)| !line.is_empty()) {
            match self.record(line).map_err(|why| (number, format!("this record is damaged: {why}")))? {
                Record::Data(run) => data.push((Run { address: base + run.address, ..run }, number)),
                Record::Base(address) => base = address,
                Record::Entry(address) => entry = Some(address),
                Record::End { entry: last } => {
                    entry = entry.or(last);
                    is_whole = true;
                    break;
                }
                Record::Other => {}
            }
        }
        if !is_whole {
            return Err((0, "the file is cut short: it has no end record".to_owned()));
        }
        let in_units = |address: u64| Address((address / unit.bytes() as u64) as i64);
        let mut segments = Vec::new();
        for run in join(data)? {
            if let Some(odd) = [run.address, run.end()].into_iter().find(|edge| edge % unit.bytes() as u64 != 0) {
                return Err((0, format!("the file has half a word at byte {:#x}", odd - 1)));
            }
            segments.push(Segment::new(in_units(run.address), run.bytes));
        }
        Ok(Program { entry: entry.map(in_units), ..Program::new(cpu, unit, segments) })
    }

    fn record(self, line: &[u8]) -> Result<Record, String> {
        let line = line.to_str().ok().filter(|line| line.is_ascii()).ok_or("it is not ASCII")?;
        match self {
            Self::IntelHex => intel_record(line).map_err(|error| error.to_string()),
            Self::SRecords => s_record(line).map_err(|error| error.to_string()),
        }
    }
}

fn intel_record(line: &str) -> Result<Record, ihex::ReaderError> {
    use ihex::Record::*;
    Ok(match line.parse()? {
        Data { offset, value } => Record::Data(Run { address: offset.into(), bytes: value }),
        ExtendedSegmentAddress(segment) => Record::Base(u64::from(segment) << 4),
        ExtendedLinearAddress(page) => Record::Base(u64::from(page) << 16),
        StartSegmentAddress { cs, ip } => Record::Entry((u64::from(cs) << 4) + u64::from(ip)),
        StartLinearAddress(address) => Record::Entry(address.into()),
        EndOfFile => Record::End { entry: None },
    })
}

fn s_record(line: &str) -> Result<Record, srec::ReaderError> {
    use srec::Record::*;
    // A header may hold any bytes, and the crate panics at those that are not UTF-8.
    if let Some(header) = line.strip_prefix("S0") {
        // It has at least a count, an address and a checksum.
        let is_sound = header.len() >= 8 && header.bytes().all(|byte| byte.is_ascii_hexdigit());
        return if is_sound { Ok(Record::Other) } else { Err(srec::ReaderError::UnexpectedCharacter) };
    }
    Ok(match line.parse()? {
        S1(record) => data(record),
        S2(record) => data(record),
        S3(record) => data(record),
        S7(entry) => end(entry),
        S8(entry) => end(entry),
        S9(entry) => end(entry),
        S0(_) | S5(_) | S6(_) => Record::Other,
    })
}

fn data(record: srec::Data<impl Into<u32>>) -> Record {
    Record::Data(Run { address: record.address.into().into(), bytes: record.data })
}

fn end(entry: impl Into<u32>) -> Record {
    Record::End { entry: Some(entry.into().into()) }
}

/// Each of the records comes with its line.
fn join(mut records: Vec<(Run, usize)>) -> Result<Vec<Run>, Fault> {
    records.retain(|(record, _)| !record.bytes.is_empty());
    sort_by_key(&mut records, |(record, _)| record.address);
    let mut runs: Vec<Run> = Vec::new();
    for (record, line) in records {
        match runs.last_mut() {
            _ if record.end() > 1 << 32 => return Err((line, "this record runs past 32-bit addresses".to_owned())),
            Some(last) if record.address < last.end() => {
                return Err((line, format!("another record has a byte for {:#x} too", record.address)));
            }
            Some(last) if record.address == last.end() => last.bytes.extend(record.bytes),
            _ => runs.push(record),
        }
    }
    Ok(runs)
}
