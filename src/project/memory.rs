//! `--rom-area`, `--ram-area` and `--filler`, from their text to the memory of a job.

use super::Project;
use crate::link::areas::{IMAGE_SIZE, MemoryMap};
use crate::object::Address;
use crate::program::{Area, AreaKind, Areas, BANK_STEP};
use crate::source::limits::Limit;
use crate::source::{Result, counted};
use crate::target::{AddressSpace, Format, IMAGE, Target, parse_flag_number};

const AREAS: Limit = Limit { max: 1 << 16, unit: "areas and banks" };
/// No machine's addresses have more than 32 bits.
const ADDRESSES: u64 = 1 << 32;

/// `[NAME=]START:SIZE[:BANKS]`.
#[derive(Clone, Debug)]
pub struct AreaFlag {
    name: Option<String>,
    start: u64,
    size: u64,
    banks: u64,
}

impl AreaFlag {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, numbers) = text.split_once('=').map_or((None, text), |(name, numbers)| (Some(name), numbers));
        if name.is_some_and(|name| name.is_empty() || !name.chars().all(is_in_name)) {
            return Err("an area's name has letters, digits, `_`, `-` and `.`".into());
        }
        let (start, size, banks) = match Vec::from_iter(numbers.split(':'))[..] {
            [start, size] => (start, size, "1"),
            [start, size, banks] => (start, size, banks),
            _ => return Err("an area is [NAME=]START:SIZE[:BANKS], such as boot=0:0x4000".into()),
        };
        let flag = Self {
            name: name.map(String::from),
            start: parse_flag_number(start)?,
            size: parse_flag_number(size)?,
            banks: parse_flag_number(banks)?,
        };
        flag.objection().map_or(Ok(flag), |why| Err(why.into()))
    }

    fn objection(&self) -> Option<&'static str> {
        let to_last_bank = self.banks.saturating_sub(1).saturating_mul(BANK_STEP);
        if self.size == 0 {
            Some("SIZE must be at least 1")
        } else if self.banks == 0 {
            Some("BANKS must be at least 1")
        } else if self.banks > 1 && self.size > BANK_STEP {
            Some("banks lie 0x10000 apart, so larger ones would overlap")
        } else if self.start.saturating_add(to_last_bank).saturating_add(self.size) > ADDRESSES {
            Some("the area must end within 32 bits of address")
        } else {
            None
        }
    }

    fn areas(&self, kind: AreaKind, group: usize) -> impl Iterator<Item = Area> {
        (0..self.banks).map(move |bank| {
            let start = Address(0) + self.start + bank * BANK_STEP;
            Area {
                kind,
                name: self.name.clone(),
                addresses: start..start + self.size,
                group,
                is_banked: self.banks > 1,
            }
        })
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_-.".contains(character)
}

fn setting_of(kind: AreaKind) -> &'static str {
    if kind == AreaKind::Rom { "rom-area" } else { "ram-area" }
}

impl Project {
    pub(super) fn memory_map(&self, target: &Target, format: &Format) -> Result<MemoryMap> {
        let Some(space) = target.address_space else {
            return self.refuse_memory_flags(target).map(|()| MemoryMap::default());
        };
        let filler = self.settings.filler.unwrap_or(0);
        if filler > space.unit.largest() {
            return Err(self.blame("filler")(format!("--filler {filler} is out of range for a {}", space.unit.name())));
        }
        let areas = self.areas(space)?;
        let is_image = *format == IMAGE;
        let rom_bytes = areas.rom().map(|rom| rom.end.above(rom.start) * space.unit.bytes() as u64).sum();
        if is_image && !IMAGE_SIZE.allows(rom_bytes) {
            return Err(self.blame("rom-area")(format!("the ROM areas are {IMAGE_SIZE}")));
        }
        // An object has no addresses yet.
        let areas = if format.is_program() { areas } else { Areas::default() };
        Ok(MemoryMap { areas, filler, is_image })
    }

    fn areas(&self, space: AddressSpace) -> Result<Areas> {
        let rom = self.settings.rom_area.iter().map(|flag| (AreaKind::Rom, flag));
        let ram = self.settings.ram_area.iter().map(|flag| (AreaKind::Ram, flag));
        let mut all = Vec::new();
        for (group, (kind, flag)) in rom.chain(ram).enumerate() {
            let first_bank = all.len();
            if !AREAS.allows(first_bank as u64 + flag.banks) {
                return Err(self.blame(setting_of(kind))(format!("the memory is {AREAS}")));
            }
            all.extend(flag.areas(kind, group));
            if flag.start + flag.size > space.size {
                let size = counted(space.size, space.unit.name());
                let message = format!("{} ends past the machine's memory, which has {size}", all[first_bank]);
                return Err(self.blame(setting_of(kind))(message));
            }
        }
        Areas::new(all).map_err(|[low, high]| {
            self.blame(setting_of(high.kind))(format!("{low} and {high} overlap, at {}", high.addresses.start))
        })
    }

    fn refuse_memory_flags(&self, target: &Target) -> Result<()> {
        let flags = [
            ("rom-area", !self.settings.rom_area.is_empty()),
            ("ram-area", !self.settings.ram_area.is_empty()),
            ("filler", self.settings.filler.is_some()),
        ];
        let Some((name, _)) = flags.into_iter().find(|&(_, is_given)| is_given) else { return Ok(()) };
        Err(self.blame(name)(format!("the target `{}` takes no --{name}, since its memory is fixed", target.name)))
    }
}
