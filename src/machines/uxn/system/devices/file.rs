//! The two File devices. Each has a name and a place in that file, and starts again when it turns from reading to
//! writing, or back. Whatever fails leaves 0 in the port `success`.

use std::io;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;

use super::{Bus, Ports};
use crate::host::{FileKind, Folder};
use crate::machines::uxn::system::memory::Ram;

pub const DEVICES: [u8; 2] = [0xa0, 0xb0];
const SUCCESS: u8 = 0x2;
const STAT: u8 = 0x4;
const DELETE: u8 = 0x6;
const APPEND: u8 = 0x7;
const NAME: u8 = 0x8;
const LENGTH: u8 = 0xa;
const READ: u8 = 0xc;
const WRITE: u8 = 0xe;

const LONGEST_NAME: usize = 4096;
/// Many programs read a byte at a time, and each would cost several calls of the operating system.
const READ_AHEAD: usize = 4096;
/// What a use of the folder counts as, in bytes of work.
const WORK_OF_ACCESS: usize = 1 << 14;

#[derive(Clone)]
pub struct File {
    /// Its first port.
    device: u8,
    name: Option<PathBuf>,
    state: State,
}

#[derive(Clone)]
enum State {
    Closed,
    /// The bytes of `ahead` are those up to `offset`, and the program has had the first `taken` of them.
    Reading {
        offset: u64,
        ahead: Vec<u8>,
        taken: usize,
    },
    /// The lines that are left of a folder's list, the next one last.
    Listing {
        lines: Vec<Vec<u8>>,
    },
    Writing {
        offset: u64,
    },
    Appending,
}

impl File {
    pub fn new(device: u8) -> Self {
        Self { device, name: None, state: State::Closed }
    }

    /// Gives a measure of the work that it took, in bytes.
    pub fn write(&mut self, port: u8, ports: &mut Ports, bus: &mut Bus) -> usize {
        let device = self.device;
        let is_last_byte_of = |short: u8| port == device + short + 1;
        let buffer = |short: u8| Ram::buffer(ports.short(device + short), ports.short(device + LENGTH));
        let folder = bus.world.folder();
        let success = if is_last_byte_of(NAME) {
            self.name = name_at(&bus.ram.bytes[ports.short(device + NAME).into()..]);
            self.state = State::Closed;
            0
        } else if is_last_byte_of(STAT) {
            let kind = self.name.as_ref().and_then(|name| folder.kind(name));
            bus.ram.write(buffer(STAT).start, &describe(kind, buffer(STAT).len()));
            buffer(STAT).len()
        } else if is_last_byte_of(READ) {
            self.read(buffer(READ).start, buffer(READ).len(), &mut bus.ram, folder)
        } else if is_last_byte_of(WRITE) {
            let appends = ports[device + APPEND] & 1 != 0;
            self.write_bytes(&bus.ram.bytes[buffer(WRITE)], appends, folder).unwrap_or(0)
        } else if port == device + DELETE {
            self.state = State::Closed;
            self.name.as_ref().is_some_and(|name| folder.remove(name).is_ok()).into()
        } else {
            return 0;
        };
        ports.set_short(device + SUCCESS, success as u16);
        WORK_OF_ACCESS + success
    }

    fn read(&mut self, address: usize, length: usize, ram: &mut Ram, folder: &mut dyn Folder) -> usize {
        let Some(name) = &self.name else { return 0 };
        if !matches!(self.state, State::Reading { .. } | State::Listing { .. }) {
            self.state = match folder.kind(name) {
                Some(FileKind::File { .. }) => State::Reading { offset: 0, ahead: Vec::new(), taken: 0 },
                Some(FileKind::Folder) => State::Listing { lines: list(name, folder) },
                None => State::Closed,
            };
        }
        match &mut self.state {
            State::Reading { offset, ahead, taken } => {
                if ahead.len() - *taken < length {
                    ahead.drain(..std::mem::take(taken));
                    let kept = ahead.len();
                    ahead.resize(length.max(READ_AHEAD), 0);
                    let count = folder.read_at(name, *offset, &mut ahead[kept..]).unwrap_or(0);
                    ahead.truncate(kept + count);
                    *offset += count as u64;
                }
                let count = length.min(ahead.len() - *taken);
                ram.write(address, &ahead[*taken..][..count]);
                *taken += count;
                count
            }
            // Only whole lines are given, and a zero that is not counted follows them.
            State::Listing { lines } => {
                let mut count = 0;
                while let Some(line) = lines.pop_if(|line| count + line.len() < length) {
                    ram.write(address + count, &line);
                    count += line.len();
                    ram.write(address + count, &[0]);
                }
                count
            }
            _ => 0,
        }
    }

    fn write_bytes(&mut self, bytes: &[u8], appends: bool, folder: &mut dyn Folder) -> io::Result<usize> {
        let name = self.name.as_ref().ok_or(io::ErrorKind::NotFound)?;
        if name.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return folder.create_folder(name).map(|()| 1);
        }
        if !matches!(self.state, State::Writing { .. } | State::Appending) {
            self.state = State::Closed;
            if !appends || folder.kind(name).is_none() {
                create(name, folder)?;
            }
            self.state = if appends { State::Appending } else { State::Writing { offset: 0 } };
        }
        if let State::Writing { offset } = &mut self.state {
            folder.write_at(name, *offset, bytes)?;
            *offset += bytes.len() as u64;
        } else {
            // The other device may have added to the file.
            let Some(size) = folder.size_of(name) else { return Ok(0) };
            folder.write_at(name, size, bytes)?;
        }
        Ok(bytes.len())
    }
}

/// The name that ends at the first zero of `memory`.
fn name_at(memory: &[u8]) -> Option<PathBuf> {
    let length = memory.iter().take(LONGEST_NAME).position(|&byte| byte == 0).filter(|&length| length > 0)?;
    Some(memory[..length].to_path().ok()?.to_owned())
}

/// With the folders above it.
fn create(name: &Path, folder: &mut dyn Folder) -> io::Result<()> {
    if let Some(parent) = name.parent().filter(|parent| !parent.as_os_str().is_empty())
        && folder.kind(parent).is_none()
    {
        folder.create_folder(parent)?;
    }
    folder.create(name)
}

/// A file's size in so many hex digits, or else `?` for one too large, `-` for a folder and `!` for nothing.
fn describe(kind: Option<FileKind>, width: usize) -> Vec<u8> {
    match kind {
        None => vec![b'!'; width],
        Some(FileKind::Folder) => vec![b'-'; width],
        Some(FileKind::File { size }) => {
            let digits = format!("{size:x}").into_bytes();
            match width.checked_sub(digits.len()) {
                Some(zeros) => [vec![b'0'; zeros], digits].concat(),
                None => vec![b'?'; width],
            }
        }
    }
}

/// A line for each entry, in reverse. Each folder but the top one lists `..` first.
fn list(name: &Path, folder: &mut dyn Folder) -> Vec<Vec<u8>> {
    let count = |is_counted: fn(&Component) -> bool| name.components().filter(is_counted).count();
    let is_top = count(|part| matches!(part, Component::Normal(_))) <= count(|part| *part == Component::ParentDir);
    let parent = (!is_top).then(|| ("..".to_owned(), FileKind::Folder));
    let line = |(entry, kind): (String, FileKind)| {
        let ending: &[u8] = if kind == FileKind::Folder { b"/\n" } else { b"\n" };
        [&describe(Some(kind), 4), &b" "[..], entry.as_bytes(), ending].concat()
    };
    parent.into_iter().chain(folder.list(name).unwrap_or_default()).rev().map(line).collect()
}
