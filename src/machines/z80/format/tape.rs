//! The ZX Spectrum's tapes, as `.tap` files.
//!
//! A tape is a row of blocks. Each has its length, a flag, its bytes and a checksum. A file takes two: a header, and
//! then its data.

use std::path::Path;

use super::Image;
use crate::object::{Address, Unit};
use crate::program::{Program, Segment};
use crate::source::{Diagnostic, Place, Result};

const HEADER_FLAG: u8 = 0x00;
pub const DATA_FLAG: u8 = 0xff;
const NAME_LENGTH: usize = 10;
/// A block's length counts its flag and its checksum too.
pub const LONGEST_BLOCK: usize = u16::MAX as usize - 2;
/// In a header's word that has no use, and for a BASIC program that does not start itself.
pub const UNUSED: u16 = 0x8000;
/// Below this, `CLEAR` leaves BASIC no room.
const LOWEST_START: u32 = 24_000;

/// BASIC's keywords, and the byte after a number's digits that leads to its value.
const CODE: u8 = 0xaf;
const USR: u8 = 0xc0;
const LOAD: u8 = 0xef;
const POKE: u8 = 0xf4;
const RANDOMIZE: u8 = 0xf9;
const CLEAR: u8 = 0xfd;
const NUMBER: u8 = 0x0e;

#[derive(Clone, Copy)]
pub enum Kind {
    Basic = 0,
    Code = 3,
}

pub fn add_block(tape: &mut Vec<u8>, flag: u8, bytes: &[u8]) {
    tape.extend((bytes.len() as u16 + 2).to_le_bytes());
    tape.push(flag);
    tape.extend(bytes);
    tape.push(bytes.iter().fold(flag, |sum, byte| sum ^ byte));
}

/// The `words` of code are its address and [`UNUSED`]. Those of BASIC are its first line, and its length less variables.
pub fn add_file(tape: &mut Vec<u8>, kind: Kind, name: &[u8], words: [u16; 2], bytes: &[u8]) {
    let mut header = vec![kind as u8];
    header.extend(name.iter().chain(std::iter::repeat(&b' ')).take(NAME_LENGTH));
    header.extend([bytes.len() as u16, words[0], words[1]].into_iter().flat_map(u16::to_le_bytes));
    add_block(tape, HEADER_FLAG, &header);
    add_block(tape, DATA_FLAG, bytes);
}

/// A tape that loads the image and starts it. The code is named after the tape's own `path`.
pub fn with_loader(image: &Image, entry: Option<u16>, path: &Path) -> Result<Vec<u8>> {
    image.check_fit("tap")?;
    if image.start < LOWEST_START {
        let message =
            format!("the program starts at {}, and a tape's loader needs all below {LOWEST_START}", image.start);
        return Err(Diagnostic::error(Place::Nowhere, message).help("start higher, as with `org 32768`"));
    }
    let start = image.start as u16;
    let loader = loader(start, entry.unwrap_or(start));
    let mut tape = Vec::new();
    add_file(&mut tape, Kind::Basic, b"loader", [10, loader.len() as u16], &loader);
    let name = path.file_stem().unwrap_or_default().as_encoded_bytes();
    add_file(&mut tape, Kind::Code, name, [start, UNUSED], &image.bytes);
    Ok(tape)
}

fn loader(start: u16, entry: u16) -> Vec<u8> {
    const ERROR_NUMBER: u16 = 23_610;
    let lines = [
        [vec![CLEAR], number(start - 1)].concat(),
        [vec![POKE], number(ERROR_NUMBER), vec![b','], number(255)].concat(),
        vec![LOAD, b'"', b'"', CODE],
        [vec![RANDOMIZE, USR], number(entry)].concat(),
    ];
    let mut program = Vec::new();
    for (line, number) in lines.into_iter().zip((10u16..).step_by(10)) {
        program.extend(number.to_be_bytes());
        program.extend((line.len() as u16 + 1).to_le_bytes());
        program.extend(line);
        program.push(b'\r');
    }
    program
}

/// Its digits, and then its value as BASIC keeps a small integer.
fn number(value: u16) -> Vec<u8> {
    let [low, high] = value.to_le_bytes();
    [value.to_string().as_bytes(), &[NUMBER, 0, 0, low, high, 0]].concat()
}

/// The code on a tape. No BASIC is run: the entry is the number after the first `USR`.
pub fn decode(mut tape: &[u8], cpu: &'static str) -> Result<Program, String> {
    let mut program = Program::new(cpu, Unit::Byte, Vec::new());
    let mut header: &[u8] = &[];
    while !tape.is_empty() {
        let (flag, bytes) = take_block(&mut tape).ok_or("a block is cut short, or has a wrong checksum")?;
        match (flag, header) {
            (HEADER_FLAG, _) => {}
            (_, &[kind, .., low, high, _, _]) if kind == Kind::Code as u8 => {
                let address = u16::from_le_bytes([low, high]);
                program.segments.push(Segment::new(Address(address.into()), bytes.to_vec()));
            }
            (_, &[kind, ..]) if kind == Kind::Basic as u8 => program.entry = program.entry.or(called_address(bytes)),
            _ => return Err("it has a block that only its own loader can place".into()),
        }
        header = if flag == HEADER_FLAG { bytes } else { &[] };
    }
    if program.segments.is_empty() { Err("it has no code".into()) } else { Ok(program) }
}

fn take_block<'t>(tape: &mut &'t [u8]) -> Option<(u8, &'t [u8])> {
    let (&length, rest) = tape.split_first_chunk()?;
    let block;
    (block, *tape) = rest.split_at_checked(u16::from_le_bytes(length).into())?;
    let [flag, bytes @ .., _] = block else { return None };
    (block.iter().fold(0, |sum, byte| sum ^ byte) == 0).then_some((*flag, bytes))
}

/// `USR 32768` and `USR VAL "32768"` both have its digits.
fn called_address(basic: &[u8]) -> Option<Address> {
    const VAL: u8 = 0xb0;
    let mut operands = (0..basic.len()).filter(|&at| basic[at] == USR).map(|at| &basic[at + 1..]);
    operands.find_map(|operand| {
        let operand = operand.strip_prefix(&[VAL, b'"']).unwrap_or(operand);
        let digits = &operand[..operand.iter().take_while(|byte| byte.is_ascii_digit()).count()];
        Some(Address(str::from_utf8(digits).ok()?.parse::<u16>().ok()?.into()))
    })
}
