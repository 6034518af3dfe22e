//! Values: unsigned 16 bits, which remember the area that they are an address of.

use crate::object::{Content, FragmentId, Location};

/// Each has a location counter, and a section in every module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    Absolute,
    Zrel,
    Nrel,
}

impl Area {
    pub const ALL: [Self; 3] = [Self::Absolute, Self::Zrel, Self::Nrel];

    pub fn name(self) -> &'static str {
        ["absolute", "zrel", "nrel"][self as usize]
    }
}

/// The number is final. Only `.LOC` asks for the area.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub number: u16,
    pub area: Area,
}

impl Value {
    pub fn absolute(number: u16) -> Self {
        Self { number, area: Area::Absolute }
    }
}

/// As a term of an expression, a value is a place in its area.
impl From<Value> for Location {
    fn from(value: Value) -> Self {
        Self { fragment: FragmentId::new(value.area as usize), offset: value.number.into() }
    }
}

impl From<Location> for Value {
    fn from(term: Location) -> Self {
        Self { number: term.offset as u16, area: Area::ALL[term.fragment.index()] }
    }
}

/// What a statement stores, or what `=` gives a name.
#[derive(Clone, Copy)]
pub struct Word {
    pub value: Value,
    pub content: Content,
}

impl Word {
    pub fn data(value: Value) -> Self {
        Self { value, content: Content::Data }
    }
}
