//! Memory: the page that the CPU addresses, and the expanded memory that only the System device reaches.

use std::ops::Range;
use std::sync::Arc;

use crate::machines::uxn::isa::PAGE;
use crate::target::system::Tracker;

pub const PAGE_SIZE: usize = PAGE as usize;
/// With the first. A larger ROM gets as many as it fills.
const USUAL_PAGES: usize = 16;

const FILL: u8 = 0;
const COPY_FROM_FIRST: u8 = 1;
const COPY_FROM_LAST: u8 = 2;

pub type Page = [u8; PAGE_SIZE];

/// The first page as a device sees it, which tells the tracker of each write.
pub struct Ram<'a> {
    pub bytes: &'a mut Page,
    pub tracker: &'a mut Tracker,
}

impl Ram<'_> {
    /// A device's buffer stops at the end of memory.
    pub fn buffer(address: u16, length: u16) -> Range<usize> {
        usize::from(address)..PAGE_SIZE.min(usize::from(address) + usize::from(length))
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        self.bytes[address..][..bytes.len()].copy_from_slice(bytes);
        self.note_writes(address as u16, bytes.len());
    }

    fn note_writes(&mut self, address: u16, length: usize) {
        if self.tracker.is_watched() {
            (0..length).for_each(|offset| self.tracker.poke(address.wrapping_add(offset as u16).into()));
        }
    }

    fn short(&self, address: u16) -> u16 {
        u16::from_be_bytes([address, address.wrapping_add(1)].map(|at| self.bytes[usize::from(at)]))
    }
}

/// The pages from 1 on. A copy shares each until it is written.
#[derive(Clone)]
pub struct Expansion {
    pages: Arc<Vec<Arc<Page>>>,
}

impl Expansion {
    pub fn new() -> Self {
        let blank = Arc::new([0; PAGE_SIZE]);
        Self { pages: Arc::new(vec![blank; USUAL_PAGES - 1]) }
    }

    /// The pages that nothing has written are all one, and mostly stand together.
    pub fn bytes_used(&self) -> usize {
        (self.pages.chunk_by(Arc::ptr_eq).count() - 1) * PAGE_SIZE
    }

    /// Loads bytes at an offset from the start of page 1.
    pub fn load(&mut self, mut offset: usize, mut bytes: &[u8]) {
        let pages = Arc::make_mut(&mut self.pages);
        let needed = (offset + bytes.len()).div_ceil(PAGE_SIZE);
        if needed > pages.len() {
            pages.resize(needed, Arc::new([0; PAGE_SIZE]));
        }
        while !bytes.is_empty() {
            let room = &mut Arc::make_mut(&mut pages[offset / PAGE_SIZE])[offset % PAGE_SIZE..];
            let (part, rest) = bytes.split_at(room.len().min(bytes.len()));
            room[..part.len()].copy_from_slice(part);
            offset += part.len();
            bytes = rest;
        }
    }

    /// Carries out the command at `address`, and gives the number of bytes that it names. An address wraps round within
    /// its page. A page that is missing, or an unknown command, does nothing.
    pub fn run_command(&mut self, address: u16, ram: &mut Ram) -> usize {
        let [length, page, start, to_page, to_start] = [1, 3, 5, 7, 9].map(|at| ram.short(address.wrapping_add(at)));
        let command = ram.bytes[usize::from(address)];
        match command {
            FILL => {
                let [value, _] = to_page.to_be_bytes();
                self.change(page, start, length, ram, |bytes| {
                    (0..length).for_each(|offset| bytes[wrapped(start, offset)] = value);
                });
            }
            // The order matters only where the two stretches may overlap.
            COPY_FROM_FIRST | COPY_FROM_LAST if page == to_page => self.change(page, to_start, length, ram, |bytes| {
                let copy = |offset| bytes[wrapped(to_start, offset)] = bytes[wrapped(start, offset)];
                if command == COPY_FROM_FIRST { (0..length).for_each(copy) } else { (0..length).rev().for_each(copy) }
            }),
            COPY_FROM_FIRST | COPY_FROM_LAST => {
                let Some(source) = self.page(page, ram) else { return 0 };
                let copied = Vec::from_iter((0..length).map(|offset| source[wrapped(start, offset)]));
                self.change(to_page, to_start, length, ram, |bytes| {
                    (0..length).zip(copied).for_each(|(offset, byte)| bytes[wrapped(to_start, offset)] = byte);
                });
            }
            _ => {}
        }
        length.into()
    }

    fn page<'a>(&'a self, number: u16, ram: &'a Ram) -> Option<&'a Page> {
        match usize::from(number).checked_sub(1) {
            None => Some(ram.bytes),
            Some(index) => self.pages.get(index).map(Arc::as_ref),
        }
    }

    /// Has `write` change `length` bytes of a page, from `start` on.
    fn change(&mut self, number: u16, start: u16, length: u16, ram: &mut Ram, write: impl FnOnce(&mut Page)) {
        let Some(index) = usize::from(number).checked_sub(1) else {
            write(ram.bytes);
            return ram.note_writes(start, length.into());
        };
        if let Some(page) = Arc::make_mut(&mut self.pages).get_mut(index) {
            write(Arc::make_mut(page));
        }
    }
}

fn wrapped(start: u16, offset: u16) -> usize {
    start.wrapping_add(offset).into()
}
