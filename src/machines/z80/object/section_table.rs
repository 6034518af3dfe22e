//! The sections of several modules, in order of first mention, with the origin and alignment that each has so far.

use foldhash::HashMap;

use super::alignment::common_alignment;
use super::contents::Object;
use super::placement::{Origin, Placement};
use super::wording::{describe_section, hex};
use crate::machines::z80::checks;
use crate::source::{Diagnostic, Span};

/// Where an object came from. The command line's origin overrides that of a source, and not that of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    Source,
    File,
}

pub struct Header<'s> {
    pub name: &'s [u8],
    pub placement: Placement,
    /// The `ORG` of a source that the command line has overridden.
    pub overridden: Option<(u32, Span)>,
    /// The `ORG` that a source of this call gave it.
    origin_in_source: Option<Span>,
    /// The last origin that a module gave it along with bytes.
    origin_of_bytes: Option<(u32, Span)>,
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
        // An object agrees with itself.
        table.add(object, Provenance::File);
        table
    }

    pub fn headers(&self) -> &[Header<'s>] {
        &self.headers
    }

    pub fn has_alignments(&self) -> bool {
        self.headers.iter().any(|header| header.placement.alignment > 1)
    }

    /// For a section that has been added.
    pub fn index_of(&self, name: &[u8]) -> usize {
        self.indices[name]
    }

    /// Gives what there is to say. After an error the table has the object's sections all the same.
    pub fn add(&mut self, object: &Object<'s>, provenance: Provenance) -> Vec<Diagnostic> {
        let mut messages = Vec::new();
        for (section, &placement) in object.module.sections.iter().zip(&object.details.placements) {
            let given = self.origin.filter(|_| section.name.is_empty());
            let index = *self.indices.entry(section.name).or_insert_with(|| {
                let origin = given.map_or(Origin::Follows, Origin::At);
                self.headers.push(Header::new(section.name, Placement { origin, alignment: 1, ..placement }));
                self.headers.len() - 1
            });
            let header = &mut self.headers[index];
            if placement.origin != Origin::Follows {
                let part = Part { placement, provenance, has_bytes: !section.bytes.is_empty() };
                messages.extend(header.merge_origin(part, given));
            }
            if placement.alignment > 1 {
                messages.extend(header.merge_alignment(placement));
            }
        }
        messages
    }
}

/// One module's share of a section.
struct Part {
    placement: Placement,
    provenance: Provenance,
    has_bytes: bool,
}

impl<'s> Header<'s> {
    fn new(name: &'s [u8], placement: Placement) -> Self {
        Self { name, placement, overridden: None, origin_in_source: None, origin_of_bytes: None }
    }

    /// `given` is the origin that the command line has for this section.
    fn merge_origin(&mut self, part: Part, given: Option<u32>) -> Option<Diagnostic> {
        let Placement { origin, span, .. } = part.placement;
        if part.provenance == Provenance::Source {
            if let Some(first) = self.origin_in_source.replace(span) {
                let error = Diagnostic::error(span, format!("{} has its origin already", describe_section(self.name)));
                return Some(error.note(first, "the first `ORG`"));
            }
            if given.is_some() {
                self.overridden = origin.address().map(|address| (address, span));
                return None;
            }
        }
        // A section with an origin has its own file already, so a split adds nothing.
        if origin == Origin::Split && self.placement.origin != Origin::Follows {
            return None;
        }
        let before = std::mem::replace(&mut self.placement.origin, origin);
        self.placement.span = span;
        let address = origin.address()?;
        let earlier = if part.has_bytes { self.origin_of_bytes.replace((address, span)) } else { None };
        let new = hex(address.into());
        if let Some((old, first)) = earlier.filter(|&(old, _)| old != address) {
            let message = format!(
                "{} has bytes for {} already, and this gives it the origin {new}",
                describe_section(self.name),
                hex(old.into())
            );
            let error = Diagnostic::named(&checks::LATE_ORIGIN, span, message).note(first, "the first origin");
            return Some(
                error.help("give each its own `SECTION` to keep both addresses, or remove the origin that is wrong"),
            );
        }
        let given = given.filter(|&given| given != address && before == Origin::At(given))?;
        let message = format!("this object's origin, {new}, overrides the {} of the command line", hex(given.into()));
        Some(
            Diagnostic::named(&checks::IGNORED_ORIGIN, span, message)
                .help("to move it, assemble its source in the same call"),
        )
    }

    fn merge_alignment(&mut self, new: Placement) -> Option<Diagnostic> {
        let Some(common) = common_alignment(self.placement.alignment, new.alignment) else {
            return Some(Diagnostic::error(
                new.span,
                format!("no address meets all the alignments of {}", describe_section(self.name)),
            ));
        };
        self.placement.alignment = common;
        None
    }
}
