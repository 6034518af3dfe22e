//! Where the bytes go.
//!
//! A statement adds its bytes to the stream, where they are *pending*, and then commits them. Only that moves the
//! address, so `$` is the start of the statement throughout.

mod device;
mod record;

pub use self::device::{Choice, Device, Family, MODELS, Overflow};
pub use self::record::{Fill, Paged, Parting, Record, Run, Statement};
use super::names::SymbolId;
use crate::machines::z80::checks;
use crate::machines::z80::format::spectrum::MEMORY;
use crate::object::Content;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Result, Span};

const SIZE: Limit = Limit { max: 64 << 20, unit: "bytes assembled" };
const STATEMENTS: Limit = Limit { max: 4_000_000, unit: "statements that have bytes" };

/// What `DISP` has set.
#[derive(Clone, Copy)]
pub struct Displacement {
    pub opener: Span,
    /// The address that labels count from.
    pub address: i32,
    pub page: Option<u16>,
}

#[derive(Default)]
pub struct Memory {
    pub record: Record,
    committed: usize,
    address: u32,
    pub displacement: Option<Displacement>,
    /// Each keeps its memory while another is chosen.
    devices: Vec<Device>,
    current_device: Option<usize>,
    /// How many more bytes the last run can take. Whatever changes the way in which bytes are stored makes it 0.
    room: usize,
    /// No `ORG` has come since the last run.
    follows_last_run: bool,
    is_patch: bool,
    is_in_output: bool,
    saves: u32,
    /// Where the last byte has left the address.
    resting_address: Option<u32>,
    labels_since_last_byte: Vec<SymbolId>,
    /// The last `ORG` since then.
    last_origin: Option<Span>,
}

impl Memory {
    pub fn new(origin: u32, device: Option<Choice>) -> Self {
        let mut memory = Self { address: origin, ..Self::default() };
        memory.choose_device(device);
        memory
    }

    /// As labels count it.
    #[inline]
    pub fn address(&self) -> i32 {
        self.displacement.map_or(self.real_address(), |displacement| displacement.address)
    }

    pub fn real_address(&self) -> i32 {
        self.address as i32
    }

    /// `$$`.
    pub fn page(&self) -> Option<u16> {
        let own = self.displacement.and_then(|displacement| displacement.page);
        own.or_else(|| self.page_at(self.real_address().min(0xffff)))
    }

    /// That of a label with this value.
    pub fn page_at(&self, address: i32) -> Option<u16> {
        self.device().map(|device| device.page_at(address as u16))
    }

    /// That of a label here.
    pub fn page_of_label(&self) -> Option<u16> {
        self.displacement.and_then(|displacement| displacement.page).or_else(|| self.page_at(self.address()))
    }

    pub fn move_to(&mut self, address: u32, is_patch: bool, origin: Span) {
        if let Some(displacement) = &mut self.displacement {
            displacement.address = address as i32;
            return;
        }
        if address != self.address {
            self.last_origin = Some(origin);
        }
        self.address = address;
        self.is_patch = is_patch;
        self.follows_last_run = false;
        self.room = 0;
    }

    pub fn note_label(&mut self, label: SymbolId) {
        if self.last_origin.is_none() {
            self.labels_since_last_byte.push(label);
        }
    }

    /// Whether the next bytes go to an `OUTPUT` file.
    pub fn set_in_output(&mut self, is_in_output: bool) {
        self.is_in_output = is_in_output;
        self.room = 0;
    }

    pub fn note_save(&mut self) {
        self.saves += 1;
        self.room = 0;
    }

    // Devices

    pub fn choose_device(&mut self, choice: Option<Choice>) {
        self.current_device = choice.map(|choice| {
            self.devices.iter().position(|device| device.model() == choice.model).unwrap_or_else(|| {
                self.devices.push(Device::new(choice));
                self.devices.len() - 1
            })
        });
        self.room = 0;
    }

    #[inline]
    pub fn device(&self) -> Option<&Device> {
        self.current_device.map(|index| &self.devices[index])
    }

    /// The current one, or else the last that has been made.
    pub fn last_device(&self) -> Option<&Device> {
        self.device().or(self.devices.last())
    }

    /// For a change of what is mapped.
    pub fn device_mut(&mut self) -> Option<&mut Device> {
        self.room = 0;
        self.current_device.map(|index| &mut self.devices[index])
    }

    /// The number in so many bytes of the device, or the reason why there is none.
    pub fn peek(&self, address: i32, size: i32) -> Result<i32, &'static str> {
        let device = self.device().ok_or("memory can be read only in a `DEVICE`")?;
        (0..size).rev().try_fold(0, |number, offset| {
            let address = u16::try_from(address.saturating_add(offset)).map_err(|_| "this reads outside 0 to $ffff")?;
            Ok(number << 8 | i32::from(device.bytes[device.place_of(address)]))
        })
    }

    // Bytes

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) {
        self.record.stream.extend_from_slice(bytes);
    }

    pub fn push_copies(&mut self, byte: u8, count: usize, span: Span) -> Result<()> {
        let length = self.record.stream.len() + count;
        SIZE.check(length as u64, span)?;
        self.record.stream.resize(length, byte);
        Ok(())
    }

    #[inline]
    pub fn pending(&self) -> usize {
        self.record.stream.len() - self.committed
    }

    /// Notes the names in the instruction whose bytes are pending.
    pub fn note_operands(&mut self, names: impl Iterator<Item = SymbolId>) {
        self.record.operands.extend(names.map(|name| (self.committed as u32, name)));
    }

    pub fn pending_bytes(&self) -> &[u8] {
        &self.record.stream[self.committed..]
    }

    #[inline]
    pub fn commit(&mut self, fill: Fill, content: Content, span: Span, diagnostics: &mut Diagnostics) -> Result<()> {
        if self.pending() == 0 {
            return Ok(());
        }
        let statement = Statement {
            span,
            content,
            start: self.committed as u32,
            address: self.address(),
            real_address: self.real_address(),
            page: self.page(),
        };
        self.record.statements.push(statement);
        self.note_parting();
        while self.pending() > 0 {
            if self.room == 0 || self.record.runs.last().is_none_or(|run| run.fill != fill) {
                self.start_run(fill, span, diagnostics);
            }
            self.extend_run(self.pending().min(self.room));
        }
        self.resting_address = Some(self.address);
        SIZE.check(self.committed as u64, span)?;
        STATEMENTS.check(self.record.statements.len() as u64, span)
    }

    #[inline]
    fn note_parting(&mut self) {
        if let Some(origin) = self.last_origin.take()
            && self.resting_address.is_some_and(|resting| resting != self.address)
        {
            self.record.partings.push(Parting { origin, labels: self.labels_since_last_byte.clone() });
        }
        self.labels_since_last_byte.clear();
    }

    fn start_run(&mut self, fill: Fill, span: Span, diagnostics: &mut Diagnostics) {
        let address = self.address as usize;
        let has_run_on =
            self.follows_last_run && self.record.runs.last().is_some_and(|run| run.addresses().end == self.address);
        self.follows_last_run = true;
        let mut paged = None;
        self.room = if address < MEMORY { MEMORY - address } else { usize::MAX };
        if let Some(device) = self.current_device.map(|index| &self.devices[index]) {
            let size = device.model().page_size();
            if has_run_on && address.is_multiple_of(size) && address <= MEMORY {
                diagnostics.extend(slot_overflow(device, address / size - 1, span));
            }
            if let Ok(address) = u16::try_from(address) {
                let offset = usize::from(address) % size;
                paged = Some(Paged { model: device.model(), page: device.page_at(address), offset: offset as u32 });
                self.room = size - offset;
            }
        }
        if address == MEMORY || (address > MEMORY && !has_run_on) {
            diagnostics.push(past_memory(self.current_device.is_some(), span));
        }
        let start = self.committed as u32;
        let Self { address, is_patch, is_in_output, saves: saves_before, .. } = *self;
        self.record.runs.push(Run {
            address,
            bytes: start..start,
            paged,
            fill,
            runs_on: has_run_on,
            is_patch,
            is_in_output,
            saves_before,
        });
    }

    #[inline]
    fn extend_run(&mut self, count: usize) {
        let run = self.record.runs.last_mut().expect("a run has been started");
        run.bytes.end += count as u32;
        let start = self.address as u16;
        let bytes = &self.record.stream[self.committed..][..count];
        self.committed += count;
        self.address += count as u32;
        self.room -= count;
        if let Some(displacement) = &mut self.displacement {
            displacement.address = displacement.address.wrapping_add(count as i32);
        }
        let Some(device) = self.current_device.filter(|_| run.paged.is_some()).map(|index| &mut self.devices[index])
        else {
            return;
        };
        if run.fill != Fill::Gap {
            let place = device.place_of(start);
            device.bytes[place..][..count].copy_from_slice(bytes);
        }
        if self.room > 0 {
            return;
        }
        let model = device.model();
        let slot = &mut device.slots[usize::from(start) / model.page_size()];
        if slot.overflow == Overflow::NextPage && usize::from(slot.page) + 1 < model.page_count {
            slot.page += 1;
            self.address -= model.page_size() as u32;
        }
    }
}

/// For bytes that run on from the end of a slot.
#[cold]
fn slot_overflow(device: &Device, slot: usize, span: Span) -> Option<Diagnostic> {
    let message = format!("these bytes run over the end of slot {slot}");
    match device.slots[slot].overflow {
        Overflow::RunsOn => None,
        Overflow::NextPage => Some(Diagnostic::error(span, format!("{message}, which has the device's last page"))),
        Overflow::Error => Some(Diagnostic::error(span, message).help("`MMU` has marked that slot with `e`")),
        Overflow::Warning => Some(Diagnostic::named(&checks::SLOT_OVERFLOW, span, message)),
    }
}

#[cold]
fn past_memory(has_device: bool, span: Span) -> Diagnostic {
    let message = "these bytes run past $ffff";
    if has_device {
        Diagnostic::error(span, message).help("start lower, or let `MMU` with `n` wrap into the next page")
    } else {
        Diagnostic::named(&checks::PAST_64K, span, message)
            .help("start lower; for an image of several banks, give each its `ORG`")
    }
}
