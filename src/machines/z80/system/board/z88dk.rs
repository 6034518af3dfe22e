//! The calls of z88dk's `+test` target: `ED FE`, with the call's number in A.
//!
//! A call that works clears the carry. One that fails sets it, and leaves the reason in A and -1 in HL.

use std::path::PathBuf;

use bstr::ByteSlice;

use super::{Served, command_line};
use crate::machines::z80::system::cpu::registers::{DE, HL, code};
use crate::machines::z80::system::cpu::{CARRY, Processor};
use crate::source::Result;
use crate::target::system::{Input, Stop, World, mark};

/// Their length, and then their text.
pub const ARGUMENTS: u16 = 0xff00;
const LONGEST_ARGUMENTS: usize = 254;
const TRAP_BYTES: u32 = 2;

const EXIT: u8 = 0;
const PRINT: u8 = 1;
const READ_KEY: u8 = 2;
const POLL_KEY: u8 = 3;
const OPEN: u8 = 4;
const CLOSE: u8 = 5;
const WRITE_BYTE: u8 = 6;
const READ_BYTE: u8 = 7;
const WRITE_BLOCK: u8 = 8;
const READ_BLOCK: u8 = 9;
const SEEK: u8 = 10;
const REMOVE: u8 = 20;
const RENAME: u8 = 21;
const TIME: u8 = 30;
const MILLISECONDS: u8 = 31;

/// The flags of `open`.
const WRITES: u16 = 3;
const APPENDS: u16 = 0x100;
const TRUNCATES: u16 = 0x200;
const CREATES: u16 = 0x400;

/// What `seek` counts from. These are not the usual numbers of C.
const FROM_START: u8 = 0;
const FROM_END: u8 = 1;
const FROM_HERE: u8 = 2;

/// Handles below this are the console's.
const FIRST_FILE: u8 = 3;
const STANDARD_OUTPUT: u8 = 1;
const STANDARD_ERROR: u8 = 2;
const END_OF_FILE: u16 = 0xffff;

/// By z88dk's numbers.
#[derive(Clone, Copy)]
enum Error {
    NoAccess = 1,
    BadHandle = 2,
    Invalid = 4,
    NoFile = 5,
}

#[derive(Clone, Default)]
pub struct Z88dk {
    files: Vec<(u8, OpenFile)>,
}

#[derive(Clone)]
struct OpenFile {
    path: PathBuf,
    flags: u16,
    offset: u64,
}

impl Z88dk {
    pub fn install(processor: &mut Processor, arguments: &[Vec<u8>]) -> Result<Self> {
        let line = command_line(arguments, LONGEST_ARGUMENTS)?;
        processor.has_traps = true;
        processor.tracker.add_marks(ARGUMENTS.into()..1 << 16, mark::SET);
        processor.poke_all(ARGUMENTS, &[&[line.len() as u8], &line[..]].concat());
        Ok(Self::default())
    }

    pub fn serve(&mut self, processor: &mut Processor, world: &mut dyn World) -> Served {
        let registers = processor.state.registers;
        let call = registers.a();
        let handle = registers.byte(code::B);
        let hl = registers.word(HL);
        let de = registers.word(DE);
        let reads_console = call == READ_KEY || (matches!(call, READ_BYTE | READ_BLOCK) && handle < FIRST_FILE);
        if reads_console && world.peek_input() == Input::NotYet {
            processor.registers().pc = registers.pc.wrapping_sub(TRAP_BYTES) % processor.tracker.cell_count();
            return Err(Stop::Waiting);
        }
        let outcome = match call {
            EXIT => return Err(Stop::Ended(hl as u8)),
            PRINT => self.write(STANDARD_OUTPUT, &[hl as u8], world).map(|_| hl),
            READ_KEY => take_key(world).ok_or(Error::Invalid),
            POLL_KEY if world.peek_input() == Input::Ended && processor.poll_in_vain(world) => {
                return Err(Stop::Ended(0));
            }
            POLL_KEY => Ok(take_key(world).unwrap_or(END_OF_FILE)),
            OPEN => self.open(path_at(hl, processor), de, world),
            CLOSE => self.close(handle),
            WRITE_BYTE => self.write(handle, &[hl as u8], world),
            WRITE_BLOCK => self.write(handle, &Vec::from_iter(processor.bytes_from(de).take(hl.into())), world),
            READ_BYTE => {
                self.read(handle, 1, world).map(|bytes| bytes.first().map_or(END_OF_FILE, |&byte| byte.into()))
            }
            READ_BLOCK => self.read(handle, hl, world).map(|bytes| {
                processor.poke_all(de, &bytes);
                bytes.len() as u16
            }),
            SEEK => {
                let distance = i32::from(de.cast_signed()) << 16 | i32::from(hl);
                self.seek(handle, distance, registers.byte(code::C), world).map(|offset| split_long(offset, processor))
            }
            REMOVE => world.folder().remove(&path_at(hl, processor)).map(|()| 0).map_err(|_| Error::NoAccess),
            RENAME => {
                let renamed = world.folder().rename(&path_at(hl, processor), &path_at(de, processor));
                renamed.map(|()| 0).map_err(|_| Error::NoAccess)
            }
            TIME => {
                let seconds = processor.tracker.cycles / processor.cycles_per_second();
                Ok(split_long(world.calendar(seconds).timestamp as u64, processor))
            }
            MILLISECONDS => {
                Ok(split_long(processor.tracker.cycles / (processor.cycles_per_second() / 1000), processor))
            }
            _ => return Err(Stop::unsupported("z88dk's trap", call.into(), None)),
        };
        let registers = processor.registers();
        registers.flags &= !CARRY;
        // A call that prints leaves even the eZ80's top byte alone.
        if call != PRINT {
            registers.set_word(HL, outcome.unwrap_or(END_OF_FILE));
        }
        if let Err(error) = outcome {
            registers.flags |= CARRY;
            registers.set_a(error as u8);
        }
        Ok(())
    }

    fn file(&mut self, handle: u8) -> Result<&mut OpenFile, Error> {
        self.files.iter_mut().find(|(open, _)| *open == handle).map(|(_, file)| file).ok_or(Error::BadHandle)
    }

    fn open(&mut self, path: PathBuf, flags: u16, world: &mut dyn World) -> Result<u16, Error> {
        let handle = (FIRST_FILE..=u8::MAX).find(|&handle| self.file(handle).is_err()).ok_or(Error::NoFile)?;
        let exists = world.folder().size_of(&path).is_some();
        if !exists && flags & CREATES == 0 {
            return Err(Error::NoFile);
        }
        if !exists || flags & TRUNCATES != 0 {
            world.folder().create(&path).map_err(|_| Error::NoFile)?;
        }
        self.files.push((handle, OpenFile { path, flags, offset: 0 }));
        Ok(handle.into())
    }

    fn close(&mut self, handle: u8) -> Result<u16, Error> {
        if handle >= FIRST_FILE {
            self.file(handle)?;
            self.files.retain(|(open, _)| *open != handle);
        }
        Ok(0)
    }

    fn write(&mut self, handle: u8, bytes: &[u8], world: &mut dyn World) -> Result<u16, Error> {
        match handle {
            STANDARD_ERROR => bytes.iter().for_each(|&byte| world.print_error(byte)),
            ..FIRST_FILE => bytes.iter().for_each(|&byte| world.print(byte)),
            _ => {
                let file = self.file(handle).ok().filter(|file| file.flags & WRITES != 0).ok_or(Error::BadHandle)?;
                if file.flags & APPENDS != 0 {
                    file.offset = file.size(world);
                }
                world.folder().write_at(&file.path, file.offset, bytes).map_err(|_| Error::NoAccess)?;
                file.offset += bytes.len() as u64;
            }
        }
        Ok(bytes.len() as u16)
    }

    fn read(&mut self, handle: u8, most: u16, world: &mut dyn World) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        if handle < FIRST_FILE {
            // A line at most, as a terminal gives it.
            while bytes.len() < usize::from(most)
                && bytes.last() != Some(&b'\n')
                && let Some(key) = take_key(world)
            {
                bytes.push(key as u8);
            }
            return Ok(bytes);
        }
        let file = self.file(handle)?;
        bytes.resize(most.into(), 0);
        let count = world.folder().read_at(&file.path, file.offset, &mut bytes).map_err(|_| Error::NoAccess)?;
        bytes.truncate(count);
        file.offset += count as u64;
        Ok(bytes)
    }

    fn seek(&mut self, handle: u8, distance: i32, whence: u8, world: &mut dyn World) -> Result<u64, Error> {
        let file = self.file(handle)?;
        let from = match whence {
            FROM_START => 0,
            FROM_END => file.size(world),
            FROM_HERE => file.offset,
            _ => return Err(Error::Invalid),
        };
        file.offset = from.checked_add_signed(distance.into()).ok_or(Error::Invalid)?;
        Ok(file.offset)
    }
}

impl OpenFile {
    fn size(&self, world: &mut dyn World) -> u64 {
        world.folder().size_of(&self.path).unwrap_or(0)
    }
}

fn take_key(world: &mut dyn World) -> Option<u16> {
    if let Input::Byte(byte) = world.take_input() { Some(byte.into()) } else { None }
}

fn path_at(address: u16, processor: &Processor) -> PathBuf {
    let name = Vec::from_iter(processor.bytes_from(address).take_while(|&byte| byte != 0));
    name.to_path_lossy().into_owned()
}

/// Puts the high word of a result in DE, and gives the low one.
fn split_long(value: u64, processor: &mut Processor) -> u16 {
    processor.registers().set_word(DE, (value >> 16) as u16);
    value as u16
}
