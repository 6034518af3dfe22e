//! A program as a list of what takes room in memory, each with its place in the source.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::link::{Closing, Linker, Step};
use crate::object::{Address, Content, FragmentRef, Shape, Statement, Unit};
use crate::source::Span;

/// A statement, or bytes that have none, such as those of an object file. It is never empty.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Where it is loaded, which need not be where it runs.
    pub addresses: Range<Address>,
    pub span: Span,
    pub holds: Holds,
    pub opens: Opens,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Code,
    Data,
    /// Only zeros and filler.
    Blanks,
    /// The same, where no statement has asked for them.
    Padding,
    /// It takes room, and stores nothing.
    Nothing,
}

impl Holds {
    pub fn of(content: Content, bytes: &[u8], unit: Unit, filler: u16) -> Self {
        let filler = unit.bytes_of(filler);
        let is_blank = |bytes: &[u8]| bytes == filler || bytes.iter().all(|&byte| byte == 0);
        match content {
            Content::Code(_) => Self::Code,
            Content::Data if bytes.chunks(unit.bytes()).all(is_blank) => Self::Blanks,
            Content::Data => Self::Data,
        }
    }
}

/// What starts with a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opens {
    Nothing,
    /// One that follows the last, wherever that ends.
    Section,
    /// The source has given its address.
    Origin,
}

/// Pieces at consecutive addresses, which all move if the first grows. There is at least one.
#[derive(Clone, Copy)]
pub(super) struct Run<'a>(pub &'a [Piece]);

impl<'a> Run<'a> {
    pub fn addresses(self) -> Range<Address> {
        self.0[0].addresses.start..self.0[self.0.len() - 1].addresses.end
    }

    /// The piece that has `address`, and those after it.
    pub fn from(self, address: Address) -> &'a [Piece] {
        &self.0[self.0.partition_point(|piece| piece.addresses.end <= address)..]
    }

    /// The statement to blame for the unit at `address`. Padding is there for what follows it.
    pub fn place_of(self, address: Address) -> Span {
        let pieces = self.from(address);
        pieces.iter().find(|piece| piece.holds != Holds::Padding).unwrap_or(&pieces[0]).span
    }
}

pub(super) fn runs(pieces: &[Piece]) -> impl Iterator<Item = Run<'_>> {
    pieces.chunk_by(|last, next| next.opens != Opens::Origin && last.addresses.end == next.addresses.start).map(Run)
}

/// A piece that has no address yet.
struct Part {
    size: u64,
    span: Span,
    holds: Holds,
}

impl Linker<'_, '_> {
    /// Those of the resident steps, in their order.
    pub(in crate::link) fn pieces(self, closing: &Closing) -> Vec<Piece> {
        let statements = self.statements_by_fragment();
        let stored = HashSet::from_iter(Step::fragments(closing.loaded));
        let mut pieces = Vec::new();
        let mut opens = Opens::Origin;
        let mut load = Address(0);
        for &step in closing.resident {
            match step {
                Step::Skip(_) => {}
                Step::Segment(None) => opens = opens.max(Opens::Section),
                Step::Segment(Some(origin)) => {
                    opens = Opens::Origin;
                    load = origin;
                }
                Step::Put(at) if let Some(origin) = closing.layout.origin(at) => {
                    // Code that only runs at the origin is stored straight after what went before.
                    if origin.load == origin.address {
                        opens = Opens::Origin;
                    }
                    load = origin.load;
                }
                Step::Put(at) => {
                    let own_statements = statements.get(&at).map_or(&[][..], Vec::as_slice);
                    for Part { size, span, holds } in self.parts_of(at, own_statements, closing) {
                        let holds = if stored.contains(&at) { holds } else { Holds::Nothing };
                        pieces.push(Piece { addresses: load..load + size, span, holds, opens });
                        opens = Opens::Nothing;
                        load = load + size;
                    }
                }
            }
        }
        pieces
    }

    fn statements_by_fragment(self) -> HashMap<FragmentRef, Vec<Statement>> {
        let mut statements: HashMap<_, Vec<_>> = HashMap::default();
        for (module, notes) in self.notes() {
            for &statement in notes.statements.iter().chain(&notes.reservations) {
                statements.entry(FragmentRef { module, fragment: statement.at.fragment }).or_default().push(statement);
            }
        }
        statements.values_mut().for_each(|list| list.sort_by_key(|statement| statement.at.offset));
        statements
    }

    /// Cuts a fragment into its statements and whatever lies between them.
    fn parts_of(self, at: FragmentRef, statements: &[Statement], closing: &Closing) -> Vec<Part> {
        let fragment = &self.modules[at.module].fragments[at.fragment];
        let size = closing.layout.get(at).and_then(|placed| placed.size).unwrap_or(0);
        let unit = self.unit();
        let bytes = closing.patched.bytes_of(at);
        let holds = |content, offsets: &Range<u64>| {
            let own = match fragment.shape {
                Shape::Fixed => &bytes[offsets.start as usize * unit.bytes()..offsets.end as usize * unit.bytes()],
                Shape::Repeated(_) | Shape::Origin(_) => bytes,
            };
            Holds::of(content, own, unit, closing.memory_map.filler)
        };
        let without_statement = |offsets: Range<u64>| {
            let holds = match holds(Content::Data, &offsets) {
                Holds::Blanks => Holds::Padding,
                other => other,
            };
            Part { size: offsets.end - offsets.start, span: fragment.span, holds }
        };
        let mut parts = Vec::new();
        let mut done = 0;
        for statement in statements {
            let start = u64::from(statement.at.offset).clamp(done, size);
            let end = statement.size.map_or(size, |own| start + u64::from(own)).min(size);
            parts.push(without_statement(done..start));
            parts.push(Part {
                size: end - start,
                span: statement.span,
                holds: holds(statement.content, &(start..end)),
            });
            done = end;
        }
        parts.push(without_statement(done..size));
        parts.retain(|part| part.size > 0);
        parts
    }
}
