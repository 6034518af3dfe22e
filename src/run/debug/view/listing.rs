//! Memory as instructions. Where there is source, it says where they start, and what is data.

use super::{Location, View};
use crate::object::{Address, Content};
use crate::run::disassembly::{LONGEST_INSTRUCTION, instruction_at};
use crate::source::escaped;

pub struct Row<'a> {
    pub address: Address,
    pub bytes: Vec<u8>,
    /// Absent where there is no memory.
    pub text: Option<String>,
    pub label: Option<String>,
    pub location: Option<Location<'a>>,
}

impl<'a> View<'a> {
    /// `count` rows, of which the first lies `offset` rows after the one at `anchor`.
    pub fn listing(&self, anchor: Address, offset: i64, count: usize) -> Vec<Row<'a>> {
        let earlier = std::iter::successors(Some(anchor), |&address| Some(self.start_before(address)));
        let mut starts = Vec::from_iter(earlier.skip(1).take(offset.min(0).unsigned_abs() as usize));
        starts.reverse();
        let later = std::iter::successors(Some(anchor), |&address| Some(address + self.size_at(address)));
        starts.into_iter().chain(later.skip(offset.max(0) as usize)).take(count).map(|start| self.row(start)).collect()
    }

    fn row(&self, address: Address) -> Row<'a> {
        let map = self.lines.map;
        let decoded = self.decode(address);
        let site = self.system.cell_of(address).and_then(|cell| map.site_at(cell, self.system));
        let section = site.map(|site| map.statements[site.statement].section);
        let label = map.labels_at(address).iter().min_by_key(|label| label.section != section);
        Row {
            address,
            bytes: self.memory(address, decoded.as_ref().map_or(0, |&(_, size)| size)),
            text: decoded.map(|(text, _)| text),
            label: label.map(|label| escaped(&label.name).into_owned()),
            location: site.and_then(|site| self.lines.levels(site.statement).last()).map(|&level| self.location(level)),
        }
    }

    fn decode(&self, address: Address) -> Option<(String, u64)> {
        let map = self.lines.map;
        let cell = self.system.cell_of(address)?;
        let is_data = map.statement_at(cell, self.system).is_some_and(|statement| statement.content == Content::Data);
        if is_data && address != self.system.program_counter() {
            return Some((self.decoder.data(&[self.system.peek(cell)]), 1));
        }
        Some(instruction_at(cell, self.system, self.decoder, map))
    }

    fn size_at(&self, address: Address) -> u64 {
        self.decode(address).map_or(1, |(_, size)| size)
    }

    /// Decoding from some way back mostly falls into step with the real instructions.
    fn start_before(&self, address: Address) -> Address {
        let last = Address(address.0 - 1);
        let site = self.system.cell_of(last).and_then(|cell| self.lines.map.site_at(cell, self.system));
        let furthest = site.map_or(i64::MIN, |site| site.start.0).max(address.0 - LONGEST_INSTRUCTION as i64);
        let last_from = |first: i64| {
            let starts = std::iter::successors(Some(Address(first)), |&start| Some(start + self.size_at(start)));
            starts.take_while(|&start| start < address).last().filter(|&start| start + self.size_at(start) == address)
        };
        (furthest..address.0).find_map(last_from).unwrap_or(last)
    }
}
