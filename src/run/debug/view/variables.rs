//! Registers, and the data at the program's labels.

use bstr::ByteSlice;
use tiny_sort::stable::sort_by_key;

use super::{View, stores};
use crate::object::{Address, Content, Unit};
use crate::run::debug::query::Refusal;
use crate::run::expression::{Expression, State, Store, both_ways};
use crate::run::source_map::Label;
use crate::source::{escaped, quoted};
use crate::target::system::{Register, Role};

/// Of longer data, a summary shows only so many units.
const UNITS_SHOWN: u64 = 16;
const CHARACTERS_SHOWN: u64 = 64;

pub struct Variable {
    pub name: String,
    pub value: String,
    /// The value, if it is one number.
    pub number: Option<i64>,
}

/// A run of memory that holds no code.
#[derive(Clone, Debug)]
pub struct Datum {
    pub name: String,
    pub address: Address,
    pub units: u64,
}

impl Variable {
    fn of_number(name: &str, number: i64) -> Self {
        Self { name: name.to_owned(), value: both_ways(number), number: Some(number) }
    }
}

impl Datum {
    pub fn element(&self, index: u64) -> Self {
        Self { name: format!("[{index}]"), address: self.address + index, units: 1 }
    }
}

impl View<'_> {
    /// The whole ones first, then their parts, and then single bits.
    pub fn registers(&self) -> Vec<Variable> {
        let mut registers = Vec::from_iter(self.system.properties().registers.iter().enumerate());
        sort_by_key(&mut registers, |(_, register)| (register.bits == 1, register.role == Role::Part));
        let variable = |(index, register): (usize, &Register)| {
            Variable::of_number(register.name, self.system.register(index).into())
        };
        registers.into_iter().map(variable).collect()
    }

    /// Those that lie outside memory, bottom first.
    pub fn stacks(&self) -> Vec<Variable> {
        let stacks = ["wst", "rst"].into_iter().zip(self.system.stacks().into_iter().flatten());
        stacks.map(|(name, bytes)| Variable { name: name.into(), value: Unit::Byte.hex(bytes), number: None }).collect()
    }

    /// The combination of the test that is being debugged.
    pub fn test_variables(&self) -> Vec<Variable> {
        let pairs = self
            .scope
            .test
            .iter()
            .flat_map(|case| case.stage.test.combinations.names.iter().zip(&case.trial.variables));
        pairs.map(|(name, &value)| Variable::of_number(name, value)).collect()
    }

    /// The rows of a screen of characters that is no console.
    pub fn screen_rows(&self) -> Vec<Variable> {
        let row = |(index, text): (usize, &[u8])| Variable {
            name: index.to_string(),
            value: text.as_bstr().to_string(),
            number: None,
        };
        self.system.parting_text().lines().enumerate().map(row).collect()
    }

    /// One for each label that is not at an instruction, by address.
    pub fn data(&self) -> Vec<Datum> {
        self.lines.map.labels.iter().filter_map(|label| self.datum_of(label)).collect()
    }

    pub fn datum(&self, name: &str) -> Option<Datum> {
        self.datum_of(self.lines.map.labels.iter().find(|label| escaped(&label.name) == name)?)
    }

    /// It reaches to the next label or instruction, or to the end of its room.
    fn datum_of(&self, label: &Label) -> Option<Datum> {
        let map = self.lines.map;
        let address = label.address;
        self.system.cell_of(address)?;
        let is_own = |section: Option<usize>| label.section.is_none() || section == label.section;
        let mut statements = map.sites_at(address).map(|site| (site.start, &map.statements[site.statement]));
        if statements.any(|(start, statement)| {
            start == address && statement.content != Content::Data && is_own(Some(statement.section))
        }) {
            return None;
        }
        let mut above = map.labels[map.labels_to(address).len()..].iter();
        let next_label = above.find(|next| next.section.is_none() || is_own(next.section)).map(|next| next.address);
        let room_end = map.rooms.iter().find(|room| room.contains(&address)).map_or(address + 1, |room| room.end);
        let end = next_label.into_iter().fold(room_end, Address::min);
        let end = map.next_code(address..end).unwrap_or(end);
        Some(Datum { name: escaped(&label.name).into_owned(), address, units: end.above(address) })
    }

    /// Data as long as a byte, a word or an address is taken for one number.
    fn as_number(&self, datum: &Datum) -> Option<Expression> {
        let properties = self.system.properties();
        let bits = datum.units.saturating_mul(properties.unit_bits().into());
        let is_number = [8, 16, properties.push_bits.into()].contains(&bits);
        is_number.then(|| Expression::memory_at(datum.address, datum.units as u32, self.system))
    }

    pub fn show(&self, datum: &Datum) -> Variable {
        let number = self.as_number(datum).and_then(|number| number.value(&State::of(self.system)).ok());
        match number {
            Some(number) => Variable::of_number(&datum.name, number),
            None => Variable { name: datum.name.clone(), value: self.summary(datum), number: None },
        }
    }

    /// The first units in hex, or as a string if they look like one.
    fn summary(&self, datum: &Datum) -> String {
        let unit = self.system.properties().unit;
        let more = |shown: u64| if datum.units > shown { " ..." } else { "" };
        let bytes = self.memory(datum.address, datum.units.min(CHARACTERS_SHOWN));
        let characters = String::from_iter(unit.values(&bytes).filter_map(|value| char::from_u32(value.into())));
        let text = characters.trim_end_matches('\0');
        if text.len() > 2 && text.chars().all(|next| next.is_ascii_graphic() || next.is_ascii_whitespace()) {
            return format!("{text:?}{}", more(CHARACTERS_SHOWN));
        }
        format!("{}{}", unit.hex(&self.memory(datum.address, datum.units.min(UNITS_SHOWN))), more(UNITS_SHOWN))
    }

    pub fn assignment_to(&self, datum: &Datum, value: i64) -> Result<Vec<Store>, Refusal> {
        let refusal = || format!("{} is more than one number; set its elements", quoted(&datum.name));
        stores(&self.as_number(datum).ok_or_else(refusal)?, value, &State::of(self.system))
    }
}
