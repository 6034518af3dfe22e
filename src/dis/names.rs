//! A name for each address that needs one: from the symbols if they have one, and else made up.

use std::collections::BTreeMap;

use foldhash::HashSet;
use tiny_sort::stable::sort_by_key;

use super::classify::{Classification, Uses, mark};
use crate::analysis::Reference;
use crate::target::decoder::{Symbol, SymbolKind};

/// A word below this is more often a count or a character than an address.
const SMALL_NUMBER: i64 = 0x100;

/// Each name is valid and unique. The best for an address comes first.
pub struct Names<'s> {
    classes: &'s Classification<'s>,
    pub labels: BTreeMap<i64, Vec<Symbol>>,
    /// For addresses at which no statement starts.
    pub constants: BTreeMap<i64, String>,
    taken: HashSet<String>,
    part_ends: HashSet<i64>,
}

impl<'s> Names<'s> {
    pub fn of(classes: &'s Classification<'s>) -> Self {
        let part_ends = classes.image.parts.iter().map(|part| part.addresses.end).collect();
        let mut names =
            Self { classes, labels: BTreeMap::new(), constants: BTreeMap::new(), taken: HashSet::default(), part_ends };
        let mut symbols: Vec<_> = classes.image.symbols.iter().collect();
        sort_by_key(&mut symbols, |symbol| symbol.kind);
        let mut seen = HashSet::default();
        symbols.retain(|symbol| seen.insert((&symbol.name, symbol.address)));
        symbols.into_iter().for_each(|symbol| names.adopt(symbol));
        classes.uses.iter().for_each(|(&address, &uses)| names.make_up(address, uses));
        names
    }

    pub fn of_reference(&self, reference: Reference) -> Option<&str> {
        let address = reference.address();
        let is_data = || {
            address != 0
                && self.classes.has(address, mark::NAMED | mark::STRING)
                && !self.classes.has(address, mark::RUN)
        };
        let is_a_number = matches!(reference, Reference::Word(_)) && address < SMALL_NUMBER && !is_data();
        self.at(address).filter(|_| !is_a_number)
    }

    fn at(&self, address: i64) -> Option<&str> {
        let label = self.labels.get(&address).map(|labels| &labels[0].name);
        label.or_else(|| self.constants.get(&address)).map(String::as_str)
    }

    fn can_be_labelled(&self, address: i64) -> bool {
        // A label just before the step over a gap could be taken to name what follows the gap.
        self.classes.has(address, mark::STATEMENT)
            || (self.part_ends.contains(&address) && !self.classes.has(address, mark::GAP))
    }

    fn adopt(&mut self, symbol: &Symbol) {
        let address = symbol.address;
        let is_label = symbol.kind != SymbolKind::Constant;
        let is_wanted = |uses: &Uses| uses.as_code || uses.as_data || (is_label && address >= SMALL_NUMBER);
        if is_label && self.can_be_labelled(address) {
            let name = self.claim(&symbol.name, address);
            self.labels.entry(address).or_default().push(Symbol { name, ..symbol.clone() });
        } else if self.at(address).is_none()
            && (is_label || !self.classes.holds(address))
            && self.classes.uses.get(&address).is_some_and(is_wanted)
        {
            let name = self.claim(&symbol.name, address);
            self.constants.insert(address, name);
        }
    }

    fn make_up(&mut self, address: i64, uses: Uses) {
        let classes = self.classes;
        let style = self.classes.image.decoder.style();
        if let Some(name) = classes.image.decoder.customary_name(address).filter(|_| self.at(address).is_none()) {
            let name = self.claim(&name, address);
            self.constants.insert(address, name);
        }
        let starts_something = address >= SMALL_NUMBER && classes.has(address, mark::FRESH);
        let prefix = match uses {
            _ if self.at(address).is_some() => return,
            _ if classes.has(address, mark::STRING) => "text",
            Uses { as_code: true, .. } => "code",
            Uses { as_data: true, .. } => "data",
            _ if starts_something => "at",
            _ => return,
        };
        let name = format!("{prefix}_{}", (style.address)(address));
        if classes.has(address, mark::STATEMENT) || (uses.as_code && self.can_be_labelled(address)) {
            let name = self.claim(&name, address);
            self.labels.insert(address, vec![Symbol::new(name, address, SymbolKind::Label)]);
        } else if uses.as_code && (style.jumps_need_names || classes.has(address, mark::OPERAND)) {
            let name = self.claim(&name, address);
            self.constants.insert(address, name);
        }
    }

    /// The nearest thing to `wanted` that the assembler takes, and that is still free.
    fn claim(&mut self, wanted: &str, address: i64) -> String {
        let decoder = &self.classes.image.decoder;
        let style = self.classes.image.decoder.style();
        let is_plain = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let keep = |character| if is_plain(character) || (style.is_name_mark)(character) { character } else { '_' };
        let mut name: String = wanted.chars().map(keep).collect();
        if name.is_empty() || name.starts_with(|first: char| first.is_ascii_digit()) || decoder.is_reserved(&name) {
            name.insert_str(0, "sym_");
        }
        if self.taken.contains(&name) {
            name = format!("{name}_{}", (style.address)(address));
        }
        if self.taken.contains(&name) {
            let mut numbered = (self.taken.len()..).map(|number| format!("{name}_{number}"));
            name = numbered.find(|name| !self.taken.contains(name)).expect("the numbers do not end");
        }
        self.taken.insert(name.clone());
        name
    }
}
