//! From an address to its source line and its label, and from a name to its value.

use foldhash::HashMap;

use crate::object::{Address, Content, Unit};
use crate::program::{DebugInfo, Emitted, NameKind, ProgramSymbol};
use crate::source::escaped;
use crate::target::system::{System, mark};

/// Overlays and banks share addresses. Of the statements that start at or below an address, so many are tried.
const STATEMENTS_TRIED: usize = 512;

pub struct SourceMap {
    unit: Unit,
    /// By address.
    statements: Vec<Emitted>,
    /// By address. Of several at one, the first defined comes first.
    labels: Vec<(Address, Vec<u8>)>,
    values: HashMap<Vec<u8>, i64>,
    /// The names are in upper case, and any spelling means them.
    ignores_case: bool,
}

impl SourceMap {
    pub fn of_build(debug_info: DebugInfo) -> Self {
        let mut map = Self { ignores_case: debug_info.style.ignores_case, ..Self::empty(debug_info.unit) };
        for name in debug_info.names {
            if let Some(value) = name.value {
                map.add(name.name, value, name.kind == NameKind::Label);
            }
        }
        map.statements = debug_info.lines;
        map.sorted()
    }

    /// For an image, which has no source.
    pub fn of_symbols(symbols: Vec<(ProgramSymbol, bool)>, unit: Unit) -> Self {
        let mut map = Self::empty(unit);
        for (symbol, is_label) in symbols {
            map.add(symbol.name, symbol.value, is_label);
        }
        map.sorted()
    }

    fn empty(unit: Unit) -> Self {
        Self { unit, statements: Vec::new(), labels: Vec::new(), values: HashMap::default(), ignores_case: false }
    }

    fn add(&mut self, name: Vec<u8>, value: i64, is_label: bool) {
        if is_label {
            self.labels.push((Address(value), name.clone()));
        }
        self.values.entry(name).or_insert(value);
    }

    fn sorted(mut self) -> Self {
        self.statements.sort_by_key(|statement| statement.address);
        self.labels.sort_by_key(|&(address, _)| address);
        self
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
        self.statements.iter().filter(|statement| statement.content != Content::Data)
    }

    /// Where statements share an address, this is the one whose bytes are in memory.
    pub fn statement_at(&self, cell: u32, system: &dyn System) -> Option<&Emitted> {
        let address = system.address_of(cell);
        let below = &self.statements[..self.statements.partition_point(|statement| statement.address <= address)];
        let nearest = below.iter().rev().take(STATEMENTS_TRIED);
        let covering =
            Vec::from_iter(nearest.filter(|statement| address < statement.address + statement.size(self.unit)));
        covering.iter().rfind(|statement| self.is_in_memory(statement, system)).or(covering.last()).copied()
    }

    /// The nearest label at or below an address, as `name` or `name+3`. Without one, the address in hex.
    pub fn describe(&self, address: Address) -> String {
        let below = &self.labels[..self.labels.partition_point(|&(start, _)| start <= address)];
        let Some(&(start, _)) = below.last() else { return address.to_string() };
        let (_, name) = &below[below.partition_point(|&(other, _)| other < start)];
        match address.0 - start.0 {
            0 => escaped(name).into_owned(),
            offset => format!("{}+{offset}", escaped(name)),
        }
    }

    pub fn has_label_at(&self, address: Address) -> bool {
        self.labels.binary_search_by_key(&address, |&(start, _)| start).is_ok()
    }

    /// The label at just this address, or else the address in hex.
    pub fn name_of(&self, address: Address) -> String {
        if self.has_label_at(address) { self.describe(address) } else { address.to_string() }
    }

    pub fn cells_of(&self, statement: &Emitted, system: &dyn System) -> Vec<u32> {
        (0..statement.size(self.unit)).filter_map(|offset| system.cell_of(statement.address + offset)).collect()
    }

    fn is_in_memory(&self, statement: &Emitted, system: &dyn System) -> bool {
        let units = statement.bytes.chunks(self.unit.bytes());
        let units = units.map(|bytes| bytes.iter().fold(0, |unit, &byte| unit << 8 | u16::from(byte)));
        units.zip(0..).all(|(unit, offset)| {
            system.cell_of(statement.address + offset).is_some_and(|cell| system.peek(cell) == unit)
        })
    }

    /// Tells a freshly loaded system which cells have source, and which of those are code. With `has_overlays`, that
    /// includes the statements that are not loaded yet.
    pub fn mark(&self, system: &mut dyn System, loaded: impl IntoIterator<Item = u32>, has_overlays: bool) {
        if !self.has_source() {
            return;
        }
        // Padding, and code from objects, has no line to show.
        system.tracker_mut().remove_marks(loaded, mark::PROGRAM);
        for statement in &self.statements {
            let cells = self.cells_of(statement, system);
            let is_set = cells.first().is_some_and(|&first| system.tracker().marks(first) & mark::SET != 0);
            let is_loaded = is_set && self.is_in_memory(statement, system);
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
