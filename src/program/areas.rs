//! What memory there is: the areas of ROM and RAM that a build has been told of.

use std::fmt;
use std::ops::Range;

use tiny_sort::stable::sort_by_key;

use super::{Program, Segment};
use crate::object::{Address, Unit};
use crate::source::quoted;

/// How far each bank lies above the last. That is how z88dk numbers them.
pub const BANK_STEP: u64 = 0x1_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AreaKind {
    /// The output holds it.
    Rom,
    /// No output holds it.
    Ram,
}

impl fmt::Display for AreaKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Rom { "ROM" } else { "RAM" })
    }
}

/// One stretch of memory. A flag that has banks gives one for each.
#[derive(Clone, Debug)]
pub struct Area {
    pub kind: AreaKind,
    pub name: Option<String>,
    pub addresses: Range<Address>,
    /// The number of the flag that gave it, which its other banks share.
    pub group: usize,
    pub is_banked: bool,
}

impl Area {
    pub fn size(&self) -> u64 {
        self.addresses.end.above(self.addresses.start)
    }

    pub fn last(&self) -> Address {
        Address(self.addresses.end.0 - 1)
    }

    pub fn bank(&self) -> u64 {
        self.addresses.start.0 as u64 / BANK_STEP
    }
}

/// As a message names it.
impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_banked {
            write!(f, "bank {} of ", self.bank())?;
        }
        match &self.name {
            Some(name) => write!(f, "the {} area {}", self.kind, quoted(name)),
            None => write!(f, "the {} area at {}", self.kind, self.addresses.start),
        }
    }
}

/// How much of an area a program takes.
#[derive(Clone, Debug)]
pub struct AreaUse {
    pub area: Area,
    /// The addresses that are free, in order.
    pub gaps: Vec<Range<Address>>,
}

impl AreaUse {
    pub fn left(&self) -> u64 {
        self.gaps.iter().map(|gap| gap.end.above(gap.start)).sum()
    }

    pub fn used(&self) -> u64 {
        self.area.size() - self.left()
    }
}

/// All the areas of a build. No two overlap.
#[derive(Clone, Debug, Default)]
pub struct Areas {
    /// In the order given, which is that of an image.
    all: Vec<Area>,
    /// Indices into `all`.
    by_address: Vec<usize>,
}

impl Areas {
    /// An error is two that overlap.
    pub fn new(all: Vec<Area>) -> Result<Self, [Area; 2]> {
        let mut by_address = Vec::from_iter(0..all.len());
        sort_by_key(&mut by_address, |&index| all[index].addresses.start);
        match by_address.windows(2).find(|pair| all[pair[0]].addresses.end > all[pair[1]].addresses.start) {
            Some(pair) => Err([all[pair[0]].clone(), all[pair[1]].clone()]),
            None => Ok(Self { all, by_address }),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// In the order given.
    pub fn iter(&self) -> impl Iterator<Item = &Area> {
        self.all.iter()
    }

    /// The addresses of the ROM areas, in the order given.
    pub fn rom(&self) -> impl Iterator<Item = Range<Address>> {
        self.iter().filter(|area| area.kind == AreaKind::Rom).map(|area| area.addresses.clone())
    }

    pub fn has_banks(&self) -> bool {
        self.iter().any(|area| area.is_banked)
    }

    /// Those that have one of `addresses`, by address.
    pub fn within(&self, addresses: Range<Address>) -> impl Iterator<Item = &Area> {
        let from_start = self.by_address[self.count_below(addresses.start)..].iter().map(|&index| &self.all[index]);
        from_start.take_while(move |area| !addresses.is_empty() && area.addresses.start < addresses.end)
    }

    pub fn at(&self, address: Address) -> Option<&Area> {
        self.within(address..address + 1).next()
    }

    pub fn is_ram(&self, address: Address) -> bool {
        self.at(address).is_some_and(|area| area.kind == AreaKind::Ram)
    }

    /// The nearest that lies wholly below `address`.
    pub fn below(&self, address: Address) -> Option<&Area> {
        self.by_address[..self.count_below(address)].last().map(|&index| &self.all[index])
    }

    fn count_below(&self, address: Address) -> usize {
        self.by_address.partition_point(|&index| self.all[index].addresses.end <= address)
    }

    /// The parts of `addresses` that lie in RAM areas, in order.
    pub fn ram_within(&self, addresses: Range<Address>) -> impl Iterator<Item = Range<Address>> {
        let ram = self.within(addresses.clone()).filter(|area| area.kind == AreaKind::Ram);
        ram.map(move |area| common_addresses(&area.addresses, &addresses))
    }

    /// The parts of `addresses` that an output may hold, in order.
    pub fn outside_ram(&self, addresses: Range<Address>) -> Vec<Range<Address>> {
        gaps_between(self.ram_within(addresses.clone()), addresses)
    }

    /// Turns all that the program has in RAM areas into memory that it has only reserved.
    pub fn leave_out_ram(&self, program: &mut Program) {
        if self.is_empty() {
            return;
        }
        let unit = program.unit;
        for segment in std::mem::take(&mut program.segments) {
            let addresses = segment.addresses(unit);
            if self.ram_within(addresses.clone()).next().is_none() {
                program.segments.push(segment);
                continue;
            }
            program.reserved.extend(self.ram_within(addresses.clone()));
            program.segments.extend(self.outside_ram(addresses).iter().map(|kept| part_of(&segment, kept, unit)));
        }
        for addresses in std::mem::take(&mut program.zeroed) {
            program.reserved.extend(self.ram_within(addresses.clone()));
            program.zeroed.extend(self.outside_ram(addresses));
        }
    }
}

fn part_of(segment: &Segment, addresses: &Range<Address>, unit: Unit) -> Segment {
    let bytes = segment.bytes_at(addresses, unit).to_vec();
    Segment { address: addresses.start, bytes, bank: segment.bank.clone(), is_paged_out: segment.is_paged_out }
}

/// Empty if there are none.
pub fn common_addresses(first: &Range<Address>, second: &Range<Address>) -> Range<Address> {
    first.start.max(second.start)..first.end.min(second.end)
}

/// The parts of `whole` that none of `taken` covers. Those come in the order of their starts.
pub fn gaps_between(taken: impl Iterator<Item = Range<Address>>, whole: Range<Address>) -> Vec<Range<Address>> {
    let mut gaps = Vec::new();
    let mut free_from = whole.start;
    for taken in taken.chain(std::iter::once(whole.end..whole.end)) {
        gaps.push(free_from..taken.start.min(whole.end));
        free_from = free_from.max(taken.end);
    }
    gaps.retain(|gap| !gap.is_empty());
    gaps
}
