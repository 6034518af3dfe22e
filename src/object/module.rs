//! A module: one source with its includes, or one object file.

use std::ops::Range;

use index_vec::{IndexSlice, IndexVec, define_index_type};

use super::{Address, Content, Expr, Exprs, Field, Node, Notes, Statement, Unit};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span, quoted};

define_index_type! { pub struct ModuleId = u32; }
define_index_type! { pub struct SectionId = u32; }
define_index_type! { pub struct FragmentId = u32; }
define_index_type! { pub struct SymbolId = u32; }

/// The modules of a program, in link order.
pub type Modules<'s> = IndexSlice<ModuleId, [Module<'s>]>;

/// A place in a module whose address is not known yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub fragment: FragmentId,
    /// In address units.
    pub offset: u32,
}

impl From<FragmentId> for Location {
    fn from(fragment: FragmentId) -> Self {
        Self { fragment, offset: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FragmentRef {
    pub module: ModuleId,
    pub fragment: FragmentId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolRef {
    pub module: ModuleId,
    pub symbol: SymbolId,
}

#[derive(Clone)]
pub struct Section<'s> {
    pub name: &'s [u8],
    /// The bytes of its fragments, end to end.
    pub bytes: Vec<u8>,
}

/// A run of bytes that moves as a whole.
#[derive(Clone)]
pub struct Fragment {
    pub section: SectionId,
    bytes: Range<u32>,
    pub shape: Shape,
    pub span: Span,
}

impl Fragment {
    /// Its part of the section's bytes.
    pub fn range(&self) -> Range<usize> {
        self.bytes.start as usize..self.bytes.end as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Fixed,
    /// The bytes, as many times as an expression of earlier addresses says.
    Repeated(Expr),
    /// No bytes; it gives what follows another address.
    Origin(Origin),
}

impl Shape {
    /// The count or the address.
    pub fn expr(self) -> Option<Expr> {
        match self {
            Self::Fixed => None,
            Self::Repeated(count) => Some(count),
            Self::Origin(origin) => Some(origin.address),
        }
    }
}

/// The last two fields matter only after bytes. Before any, an origin says where the segment is loaded.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// An expression of earlier addresses.
    pub address: Expr,
    /// What follows is loaded just after what went before, and only runs at the address.
    pub loads_in_place: bool,
    /// The labels just before it name the place where the next byte is loaded, and not the address.
    pub has_load_label: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Private,
    Public,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Used, but not defined in this module.
    Undefined,
    /// The definition that binding found for an undefined name.
    Bound(SymbolRef),
    At(Location),
    Constant(i64),
    Computed(Expr),
    /// Its definition had an error, so that its uses need none.
    Failed,
}

impl Value {
    pub fn location(self) -> Option<Location> {
        if let Self::At(location) = self { Some(location) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Symbol<'s> {
    pub name: &'s [u8],
    pub visibility: Visibility,
    pub value: Value,
    /// Its definition, or else its first mention.
    pub span: Span,
}

impl Symbol<'_> {
    pub fn is_defined_here(&self) -> bool {
        !matches!(self.value, Value::Undefined | Value::Bound(_))
    }

    /// The error for a second definition, at `span`.
    #[cold]
    pub fn defined_again(&self, span: Span) -> Diagnostic {
        Diagnostic::defined_twice(&quoted(self.name), span, self.span)
    }
}

/// A value that is stored once addresses are known.
#[derive(Clone, Debug)]
pub struct Fixup {
    pub at: Location,
    pub expr: Expr,
    pub field: &'static Field,
    pub span: Span,
}

/// A condition that must hold once addresses are known.
#[derive(Clone, Debug)]
pub struct Assertion<'s> {
    pub condition: Expr,
    /// As it is spelt in the source.
    pub text: Option<&'s [u8]>,
    pub span: Span,
}

/// Two expressions that must have one value once addresses are known.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub first: Expr,
    pub second: Expr,
    /// They are two definitions of this. Without one, they read a macro's argument as text and as one value.
    pub constant: Option<SymbolId>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Module<'s> {
    pub unit: Unit,
    pub sections: IndexVec<SectionId, Section<'s>>,
    pub fragments: IndexVec<FragmentId, Fragment>,
    pub symbols: IndexVec<SymbolId, Symbol<'s>>,
    pub exprs: Exprs,
    pub fixups: Vec<Fixup>,
    pub assertions: Vec<Assertion<'s>>,
    pub comparisons: Vec<Comparison>,
    /// Present only if the job asks for debug information.
    pub notes: Option<Box<Notes<'s>>>,
}

impl<'s> Module<'s> {
    pub fn new(unit: Unit, wants_debug_info: bool) -> Self {
        Self {
            unit,
            sections: IndexVec::new(),
            fragments: IndexVec::new(),
            symbols: IndexVec::new(),
            exprs: Exprs::default(),
            fixups: Vec::new(),
            assertions: Vec::new(),
            comparisons: Vec::new(),
            notes: wants_debug_info.then(Box::default),
        }
    }

    pub fn add_section(&mut self, name: &'s [u8]) -> SectionId {
        self.sections.push(Section { name, bytes: Vec::new() })
    }

    pub fn add_symbol(&mut self, name: &'s [u8], value: Value, span: Span) -> SymbolId {
        self.symbols.push(Symbol { name, visibility: Visibility::Private, value, span })
    }

    pub fn add_fragment(&mut self, section: SectionId, shape: Shape, span: Span) -> FragmentId {
        let start = self.sections[section].bytes.len() as u32;
        self.fragments.push(Fragment { section, bytes: start..start, shape, span })
    }

    /// Adds bytes to a fragment, which must be the newest of its section.
    #[inline(always)]
    pub fn emit(&mut self, fragment: FragmentId, bytes: &[u8]) {
        // A call to copy memory costs more than the byte or two of an instruction.
        self.extend(fragment, |section| match *bytes {
            [only] => section.push(only),
            [first, second] => section.extend([first, second]),
            _ => section.extend_from_slice(bytes),
        });
    }

    /// The same for the first `count` of `bytes`, with no branch on how many those are.
    #[inline(always)]
    pub fn emit_first<const MOST: usize>(&mut self, fragment: FragmentId, bytes: [u8; MOST], count: usize) {
        self.extend(fragment, |section| {
            let end = section.len() + count;
            section.extend_from_slice(&bytes);
            section.truncate(end);
        });
    }

    #[inline(always)]
    fn extend(&mut self, fragment: FragmentId, add: impl FnOnce(&mut Vec<u8>)) {
        let fragment = &mut self.fragments[fragment];
        let section = &mut self.sections[fragment.section].bytes;
        debug_assert_eq!(fragment.bytes.end as usize, section.len());
        add(section);
        fragment.bytes.end = section.len() as u32;
    }

    /// Where the next byte of a fragment goes.
    #[inline]
    pub fn end_of(&self, fragment: FragmentId) -> Location {
        Location { fragment, offset: self.unit.count(self.fragments[fragment].range().len()) as u32 }
    }

    /// Leaves a [`Comparison`] for the linker.
    pub fn compare_later(&mut self, pair: [&[Node]; 2], constant: Option<SymbolId>, span: Span) -> Result<()> {
        const COMPARISONS: Limit = Limit { max: 2_000_000, unit: "values that wait to be compared in a module" };
        COMPARISONS.check(self.comparisons.len() as u64 + 1, span)?;
        let [first, second] = pair.map(|nodes| self.exprs.add(nodes));
        self.comparisons.push(Comparison { first, second, constant, span });
        Ok(())
    }

    #[inline]
    pub fn note_use(&mut self, symbol: SymbolId, span: Span) {
        if let Some(notes) = &mut self.notes {
            notes.uses.push((symbol, span));
        }
    }

    /// Notes that the statement at `span` emitted all from `start` to the end of that fragment.
    #[inline]
    pub fn note_statement(&mut self, span: Span, start: Location, content: Content) {
        self.note_phased_statement(span, start, content, None);
    }

    /// The same for one that may run at another address than where it is loaded.
    #[inline]
    pub fn note_phased_statement(&mut self, span: Span, start: Location, content: Content, runs_at: Option<Address>) {
        if self.notes.is_some() {
            let is_fixed = matches!(self.fragments[start.fragment].shape, Shape::Fixed);
            let size = is_fixed.then(|| self.end_of(start.fragment).offset - start.offset);
            self.notes.get_or_insert_default().statements.push(Statement { span, at: start, size, content, runs_at });
        }
    }

    /// The same for a statement that has only reserved that room.
    pub fn note_reservation(&mut self, span: Span, start: Location) {
        let size = Some(self.end_of(start.fragment).offset - start.offset);
        if let Some(notes) = &mut self.notes {
            notes.reservations.push(Statement { span, at: start, size, content: Content::Data, runs_at: None });
        }
    }

    /// Stops a source that would fill memory with what waits for the linker.
    #[inline]
    pub fn check_size(&self, span: Span) -> Result<()> {
        const PARTS: Limit = Limit { max: 8_000_000, unit: "names, fragments and terms that wait for an address" };
        PARTS.check((self.symbols.len() + self.fragments.len() + self.exprs.node_count()) as u64, span)?;
        self.check_names(span)?;
        self.check_notes(span)
    }

    #[inline]
    pub fn check_names(&self, span: Span) -> Result<()> {
        const NAMES: Limit = Limit { max: 1_500_000, unit: "names in a module" };
        NAMES.check(self.symbols.len() as u64, span)
    }

    /// What only debug information needs.
    #[inline]
    pub fn check_notes(&self, span: Span) -> Result<()> {
        const NOTES: Limit = Limit { max: 8_000_000, unit: "statements and uses of names for a listing or a map" };
        let Some(notes) = &self.notes else { return Ok(()) };
        NOTES.check((notes.statements.len() + notes.uses.len()) as u64, span)
    }

    /// As the only module of a program.
    pub fn alone(&self) -> &Modules<'s> {
        IndexSlice::from_slice(std::slice::from_ref(self))
    }

    pub fn bytes_of(&self, fragment: FragmentId) -> &[u8] {
        let fragment = &self.fragments[fragment];
        &self.sections[fragment.section].bytes[fragment.range()]
    }
}
