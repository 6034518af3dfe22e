//! A `DEVICE`: pages of memory, and the equal slots through which the CPU sees some of them.

use crate::machines::z80::format::spectrum::{self, MEMORY};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Spectrum48,
    Spectrum128,
    Next,
    Other,
}

#[derive(PartialEq, Eq)]
pub struct Model {
    pub name: &'static str,
    pub family: Family,
    pub page_count: usize,
    /// The page in each slot at first.
    pub first_pages: &'static [u16],
}

const fn spectrum_128(name: &'static str, page_count: usize) -> Model {
    Model { name, family: Family::Spectrum128, page_count, first_pages: &[7, 5, 2, 0] }
}

pub static MODELS: [Model; 12] = [
    Model { name: "ZXSPECTRUM48", family: Family::Spectrum48, page_count: 4, first_pages: &[0, 1, 2, 3] },
    spectrum_128("ZXSPECTRUM128", 8),
    spectrum_128("ZXSPECTRUM256", 16),
    spectrum_128("ZXSPECTRUM512", 32),
    spectrum_128("ZXSPECTRUM1024", 64),
    spectrum_128("ZXSPECTRUM2048", 128),
    spectrum_128("ZXSPECTRUM4096", 256),
    spectrum_128("ZXSPECTRUM8192", 512),
    Model { name: "ZXSPECTRUMNEXT", family: Family::Next, page_count: 224, first_pages: &[14, 15, 10, 11, 4, 5, 0, 1] },
    Model { name: "AMSTRADCPC464", family: Family::Other, page_count: 4, first_pages: &[0, 1, 2, 3] },
    Model { name: "AMSTRADCPC6128", family: Family::Other, page_count: 8, first_pages: &[0, 1, 2, 3] },
    Model { name: "NOSLOT64K", family: Family::Other, page_count: 32, first_pages: &[0] },
];

impl Model {
    pub fn page_size(&self) -> usize {
        MEMORY / self.first_pages.len()
    }

    /// Its memory starts as the ROM leaves it.
    pub fn has_basic(&self) -> bool {
        matches!(self.family, Family::Spectrum48 | Family::Spectrum128)
    }
}

/// What `DEVICE` says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Choice {
    pub model: &'static Model,
    /// Nothing if memory starts as zeros.
    pub ramtop: Option<u16>,
}

/// What happens at the end of a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    RunsOn,
    NextPage,
    Error,
    Warning,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub page: u16,
    pub overflow: Overflow,
}

pub struct Device {
    pub choice: Choice,
    /// All pages, in their own order.
    pub bytes: Vec<u8>,
    pub slots: Vec<Slot>,
    /// That of `PAGE`.
    pub current_slot: usize,
}

impl Device {
    pub fn new(choice: Choice) -> Self {
        let model = choice.model;
        let slots = Vec::from_iter(model.first_pages.iter().map(|&page| Slot { page, overflow: Overflow::RunsOn }));
        let mut bytes = vec![0; model.page_count * model.page_size()];
        if let Some(ramtop) = choice.ramtop {
            for (slot, start) in slots.iter().zip(spectrum::memory_after_start(ramtop).chunks(model.page_size())) {
                bytes[usize::from(slot.page) * start.len()..][..start.len()].copy_from_slice(start);
            }
        }
        Self { choice, bytes, current_slot: slots.len() - 1, slots }
    }

    pub fn model(&self) -> &'static Model {
        self.choice.model
    }

    pub fn page(&self, page: usize) -> &[u8] {
        let size = self.model().page_size();
        &self.bytes[page * size..][..size]
    }

    pub fn page_at(&self, address: u16) -> u16 {
        self.slots[usize::from(address) / self.model().page_size()].page
    }

    /// The index in [`Self::bytes`] of what is mapped at `address`.
    pub fn place_of(&self, address: u16) -> usize {
        let size = self.model().page_size();
        usize::from(self.page_at(address)) * size + usize::from(address) % size
    }

    /// The 64 KiB that the CPU sees.
    pub fn mapped(&self) -> Vec<u8> {
        Vec::from_iter(self.slots.iter().map(|slot| self.page(slot.page.into()))).concat()
    }
}
