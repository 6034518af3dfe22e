//! The sections of several modules, in order of first mention, with the origin and alignment that each has so far.

use foldhash::HashMap;

use super::object::{Object, Origin, Placement, common_alignment, describe};
use crate::source::{Diagnostic, Result, Span};

/// An origin counts differently in the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    Source,
    File,
}

pub struct Header<'s> {
    pub name: &'s [u8],
    pub placement: Placement,
    /// The `ORG` that a source of this call gave it.
    origin_in_source: Option<Span>,
}

#[derive(Default)]
pub struct SectionTable<'s> {
    headers: Vec<Header<'s>>,
    indices: HashMap<&'s [u8], usize>,
    /// For the unnamed section, from the command line. It overrides a source's, and an object's overrides it.
    origin: Option<u32>,
}

impl<'s> SectionTable<'s> {
    pub fn new(origin: Option<u32>) -> Self {
        Self { origin, ..Self::default() }
    }

    /// That of one object alone.
    pub fn of(object: &Object<'s>) -> Self {
        let mut table = Self::default();
        table.add(object, Provenance::File).expect("an object agrees with itself");
        table
    }

    pub fn headers(&self) -> &[Header<'s>] {
        &self.headers
    }

    /// For a section that has been added.
    pub fn index_of(&self, name: &[u8]) -> usize {
        self.indices[name]
    }

    /// After an error the table has the object's sections all the same.
    pub fn add(&mut self, object: &Object<'s>, provenance: Provenance) -> Result<()> {
        let mut outcome = Ok(());
        for (section, &placement) in object.module.sections.iter().zip(&object.details.placements) {
            let given = self.origin.filter(|_| section.name.is_empty());
            let index = *self.indices.entry(section.name).or_insert_with(|| {
                let placement =
                    Placement { origin: given.map_or(Origin::Follows, Origin::At), alignment: 1, ..placement };
                self.headers.push(Header { name: section.name, placement, origin_in_source: None });
                self.headers.len() - 1
            });
            outcome = outcome.and(self.headers[index].merge(placement, provenance, given.is_some()));
        }
        outcome
    }
}

impl Header<'_> {
    fn merge(&mut self, new: Placement, provenance: Provenance, has_given_origin: bool) -> Result<()> {
        let is_from_source = provenance == Provenance::Source;
        if new.origin != Origin::Follows {
            if let Some(first) = is_from_source.then(|| self.origin_in_source.replace(new.span)).flatten() {
                let error = Diagnostic::error(new.span, format!("{} has its origin already", describe(self.name)));
                return Err(error.note(first, "the first `ORG`"));
            }
            // A section with an origin has its own file already, so a split adds nothing.
            let is_idle_split = new.origin == Origin::Split && self.placement.origin != Origin::Follows;
            if !(is_idle_split || (is_from_source && has_given_origin)) {
                (self.placement.origin, self.placement.span) = (new.origin, new.span);
            }
        }
        let too_large =
            || Diagnostic::error(new.span, format!("no address meets all the alignments of {}", describe(self.name)));
        self.placement.alignment = common_alignment(self.placement.alignment, new.alignment).ok_or_else(too_large)?;
        Ok(())
    }
}
