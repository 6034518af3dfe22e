//! From an address to its source line and its label, and from a name to its value.
//!
//! Overlays and banks share addresses, and nothing tells an emulator which of them a program has loaded. So where several
//! statements cover an address, memory decides: the right one has its bytes there, and so have its neighbours.

use std::ops::Range;

use foldhash::HashMap;

use crate::object::{Address, Content, Unit};
use crate::program::{DebugInfo, Emitted, ProgramSymbol};
use crate::source::escaped;
use crate::target::Machine;
use crate::target::system::{System, mark};

/// Of the statements that start at or below an address, so many are tried.
const STATEMENTS_TRIED: usize = 512;
/// So many on each side of a statement are held against memory, if its own bytes leave a doubt.
const NEIGHBOURS_COMPARED: usize = 128;

pub struct SourceMap {
    unit: Unit,
    /// In the order of the source.
    pub statements: Vec<Emitted>,
    /// By address. A statement that is loaded in one place and runs in another has two.
    sites: Vec<Site>,
    /// By address. Of several at one, the first defined comes first.
    pub labels: Vec<Label>,
    /// The memory that the program has set aside: the room of single variables, and then its sections.
    pub rooms: Vec<Range<Address>>,
    values: HashMap<Vec<u8>, i64>,
    /// The names are in upper case, and any spelling means them.
    ignores_case: bool,
}

/// Where the bytes of a statement may lie.
#[derive(Clone, Copy)]
pub struct Site {
    /// An index into [`SourceMap::statements`].
    pub statement: usize,
    pub start: Address,
    end: Address,
    /// The highest end of this site and all before it.
    reach: Address,
}

pub struct Label {
    pub name: Vec<u8>,
    pub address: Address,
    pub section: Option<usize>,
    pub is_local: bool,
}

impl SourceMap {
    pub fn of_build(debug_info: DebugInfo, machine: &dyn Machine) -> Self {
        let mut map = Self { ignores_case: debug_info.style.ignores_case, ..Self::empty(debug_info.unit) };
        for name in debug_info.names {
            let Some(value) = name.value else { continue };
            if name.is_label() && !machine.is_port(&name.name, value) {
                let address = Address(value);
                map.labels.push(Label {
                    name: name.name.clone(),
                    address,
                    section: name.section,
                    is_local: name.is_local,
                });
            }
            map.values.entry(name.name).or_insert(value);
        }
        map.labels.sort_by_key(|label| label.address);
        map.rooms = debug_info.reserved;
        map.rooms.extend(debug_info.sections.iter().map(|section| section.address..section.end()));
        map.sites = sites_of(&debug_info.lines, map.unit);
        map.statements = debug_info.lines;
        map
    }

    /// For an image, which has no source.
    pub fn of_symbols(symbols: Vec<(ProgramSymbol, bool)>, unit: Unit) -> Self {
        let mut map = Self::empty(unit);
        for (ProgramSymbol { name, value }, is_label) in symbols {
            if is_label {
                map.labels.push(Label { name: name.clone(), address: Address(value), section: None, is_local: false });
            }
            map.values.entry(name).or_insert(value);
        }
        map.labels.sort_by_key(|label| label.address);
        map
    }

    fn empty(unit: Unit) -> Self {
        Self {
            unit,
            statements: Vec::new(),
            sites: Vec::new(),
            labels: Vec::new(),
            rooms: Vec::new(),
            values: HashMap::default(),
            ignores_case: false,
        }
    }

    pub fn has_source(&self) -> bool {
        !self.statements.is_empty()
    }

    pub fn value_of(&self, name: &[u8]) -> Option<i64> {
        if self.ignores_case { self.values.get(&name.to_ascii_uppercase()) } else { self.values.get(name) }.copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.values.keys().map(Vec::as_slice)
    }

    /// The statements that are instructions, by address.
    pub fn code(&self) -> impl Iterator<Item = &Emitted> {
        let loaded = self.sites.iter().filter(|site| site.start == self.statements[site.statement].address);
        loaded.map(|site| &self.statements[site.statement]).filter(|statement| statement.content != Content::Data)
    }

    /// The first instruction that starts among `addresses`, but for the first of those.
    pub fn next_code(&self, addresses: Range<Address>) -> Option<Address> {
        let above = &self.sites[self.sites.partition_point(|site| site.start <= addresses.start)..];
        let mut within = above.iter().take_while(|site| site.start < addresses.end);
        within.find(|site| self.statements[site.statement].content != Content::Data).map(|site| site.start)
    }

    /// Each that covers an address, whether it is in memory or not.
    pub fn sites_at(&self, address: Address) -> impl Iterator<Item = Site> + Clone {
        let below = &self.sites[..self.sites.partition_point(|site| site.start <= address)];
        let near = below.iter().rev().take(STATEMENTS_TRIED).take_while(move |site| site.reach > address);
        near.filter(move |site| site.end > address).copied()
    }

    /// The one that is in memory.
    pub fn site_at(&self, cell: u32, system: &dyn System) -> Option<Site> {
        let covering = self.sites_at(system.address_of(cell));
        if covering.clone().nth(1).is_none() {
            return covering.last();
        }
        let loaded =
            Vec::from_iter(covering.clone().filter(|&site| self.is_in_memory(site.statement, site.start, system)));
        match loaded[..] {
            [] => covering.last(),
            [site] => Some(site),
            _ => loaded.into_iter().rev().min_by_key(|&site| self.absent_neighbours(site, system)),
        }
    }

    pub fn statement_at(&self, cell: u32, system: &dyn System) -> Option<&Emitted> {
        Some(&self.statements[self.site_at(cell, system)?.statement])
    }

    /// How many instructions near a site, in its section, are not in memory.
    fn absent_neighbours(&self, site: Site, system: &dyn System) -> usize {
        let own = &self.statements[site.statement];
        let is_moved = site.start != own.address;
        let near = site.statement.saturating_sub(NEIGHBOURS_COMPARED)..site.statement + NEIGHBOURS_COMPARED;
        let is_absent = |&index: &usize| {
            let Some(other) = self.statements.get(index) else { return false };
            let start = if is_moved { other.run_address() } else { other.address };
            other.section == own.section && other.content != Content::Data && !self.is_in_memory(index, start, system)
        };
        near.filter(is_absent).count()
    }

    /// Those at or below an address.
    pub fn labels_to(&self, address: Address) -> &[Label] {
        &self.labels[..self.labels.partition_point(|label| label.address <= address)]
    }

    pub fn labels_at(&self, address: Address) -> &[Label] {
        let below = self.labels_to(address);
        &below[below.partition_point(|label| label.address < address)..]
    }

    /// The nearest label at or below an address, as `name` or `name+3`. Without one, the address in hex.
    pub fn describe(&self, address: Address) -> String {
        let Some(nearest) = self.labels_to(address).last() else { return address.to_string() };
        let name = escaped(&self.labels_at(nearest.address)[0].name);
        match address.above(nearest.address) {
            0 => name.into_owned(),
            offset => format!("{name}+{offset}"),
        }
    }

    pub fn has_label_at(&self, address: Address) -> bool {
        !self.labels_at(address).is_empty()
    }

    /// The label at just this address, or else the address in hex.
    pub fn name_of(&self, address: Address) -> String {
        if self.has_label_at(address) { self.describe(address) } else { address.to_string() }
    }

    pub fn cells_of(&self, statement: &Emitted, system: &dyn System) -> Vec<u32> {
        (0..statement.size(self.unit)).filter_map(|offset| system.cell_of(statement.address + offset)).collect()
    }

    fn is_in_memory(&self, statement: usize, start: Address, system: &dyn System) -> bool {
        let units = self.unit.values(&self.statements[statement].bytes);
        units
            .zip(0..)
            .all(|(unit, offset)| system.cell_of(start + offset).is_some_and(|cell| system.peek(cell) == unit))
    }

    /// Tells a freshly loaded system which cells have source, and which of those are code. With `has_overlays`, that
    /// includes the statements that are not loaded yet.
    pub fn mark(&self, system: &mut dyn System, loaded: impl IntoIterator<Item = u32>, has_overlays: bool) {
        if !self.has_source() {
            return;
        }
        // Padding, and code from objects, has no line to show.
        system.tracker_mut().remove_marks(loaded, mark::PROGRAM);
        for (index, statement) in self.statements.iter().enumerate() {
            let cells = self.cells_of(statement, system);
            let is_set = cells.first().is_some_and(|&first| system.tracker().marks(first) & mark::SET != 0);
            let is_loaded = is_set && self.is_in_memory(index, statement.address, system);
            let tracker = system.tracker_mut();
            match statement.content {
                Content::Code(_) if is_loaded || has_overlays => tracker.add_marks(cells, mark::PROGRAM | mark::CODE),
                Content::Data if is_loaded => {
                    if self.has_label_at(statement.address) {
                        tracker.add_marks(cells.first().copied(), mark::DATA);
                    }
                    tracker.add_marks(cells, mark::PROGRAM);
                }
                _ => {}
            }
        }
    }
}

/// Where a statement is loaded, and then where it runs, if that is elsewhere.
pub fn starts_of(statement: &Emitted) -> impl Iterator<Item = Address> {
    let moved = Some(statement.run_address()).filter(|&run| run != statement.address);
    std::iter::once(statement.address).chain(moved)
}

fn sites_of(statements: &[Emitted], unit: Unit) -> Vec<Site> {
    let mut sites = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        for start in starts_of(statement) {
            let end = start + statement.size(unit);
            sites.push(Site { statement: index, start, end, reach: end });
        }
    }
    sites.sort_by_key(|site| site.start);
    for index in 1..sites.len() {
        sites[index].reach = sites[index].end.max(sites[index - 1].reach);
    }
    sites
}
