//! The bytes so far, in the order of the output, and their addresses.

use index_vec::IndexVec;

use crate::link::{Plan, Step};
use crate::object::{
    Address, BinaryOp, ByteOrder, Expr, Field, Fixup, FragmentId, FragmentRef, Location, Module, ModuleId, Node,
    Quantity, SectionId, Shape, Unit,
};
use crate::source::limits::Limit;
use crate::source::{Result, Sources, Span};

/// The linker copies these twice, unlike the bytes of a gap.
const STORED_BYTES: Limit = Limit { max: 320 << 20, unit: "bytes in a program, apart from its gaps" };

pub const BYTE: Field = Field { range: -0x80..=0xff, ..Field::plain(1, ByteOrder::HighFirst) };
pub const WORD: Field = Field { range: -0x8000..=0xffff, ..Field::plain(2, ByteOrder::HighFirst) };
pub const DWORD: Field = Field::plain(4, ByteOrder::HighFirst);

/// After an expression, these make its value the signed number that has the same low 32 bits.
const AS_SIGNED: [Node; 6] = [
    Node::Number(0xffff_ffff),
    Node::Binary(BinaryOp::BitAnd),
    Node::Number(0x8000_0000),
    Node::Binary(BinaryOp::BitXor),
    Node::Number(0x8000_0000),
    Node::Binary(BinaryOp::Subtract),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Text,
    Data,
}

pub struct Image<'s> {
    pub module: Module<'s>,
    pub plan: Plan,
    pub section: Section,
    /// The address of byte 0 of the output, as far as the labels from here on are concerned.
    origin: u32,
    /// The bytes before the newest fragment.
    settled: u64,
    fragment: FragmentId,
    addresses: IndexVec<FragmentId, u32>,
}

impl<'s> Image<'s> {
    pub fn new(origin: u32, span: Span, wants_debug_info: bool) -> Self {
        let mut module = Module::new(Unit::Byte, wants_debug_info);
        module.add_section(b"text");
        module.add_section(b"data");
        let mut image = Self {
            module,
            plan: vec![Step::Segment(Some(Address(origin.into())))],
            section: Section::Text,
            origin,
            settled: 0,
            fragment: FragmentId::new(0),
            addresses: IndexVec::new(),
        };
        image.add_fragment(Shape::Fixed, span);
        image
    }

    fn add_fragment(&mut self, shape: Shape, span: Span) {
        self.fragment = self.module.add_fragment(SectionId::new(self.section as usize), shape, span);
        self.addresses.push(self.origin.wrapping_add(self.settled as u32));
        self.plan.push(Step::Put(FragmentRef { module: ModuleId::new(0), fragment: self.fragment }));
    }

    #[inline]
    pub fn len(&self) -> u64 {
        self.settled + u64::from(self.here().offset)
    }

    #[inline]
    pub fn here(&self) -> Location {
        self.module.end_of(self.fragment)
    }

    pub fn address_of(&self, location: Location) -> i64 {
        i64::from(self.addresses[location.fragment]) + i64::from(location.offset)
    }

    pub fn enter(&mut self, section: Section, span: Span) {
        if section != self.section {
            (self.section, self.settled) = (section, self.len());
            self.add_fragment(Shape::Fixed, span);
        }
    }

    pub fn set_origin(&mut self, origin: u32, span: Span) {
        (self.origin, self.settled) = (origin, self.len());
        self.plan.push(Step::Segment(Some(Address(origin.wrapping_add(self.settled as u32).into()))));
        self.add_fragment(Shape::Fixed, span);
    }

    /// Addresses count modulo 2^32, so after a statement that passes the top a new segment starts.
    #[inline]
    pub fn wrap_around(&mut self, span: Span) {
        if self.address_of(self.here()) > u32::MAX.into() {
            self.set_origin(self.origin, span);
        }
    }

    /// For a string or a file. No other statement makes so much of so few tokens.
    pub fn check_room(&self, more: usize, span: Span) -> Result<()> {
        let stored: usize = self.module.sections.iter().map(|section| section.bytes.len()).sum();
        STORED_BYTES.check((stored + more) as u64, span)
    }

    #[inline]
    pub fn emit(&mut self, bytes: &[u8]) {
        self.module.emit(self.fragment, bytes);
    }

    /// The value takes its room even if it does not fit.
    #[inline]
    pub fn store(&mut self, field: &'static Field, value: Quantity, span: Span, sources: &Sources) -> Result<()> {
        let (mut bytes, mut outcome) = ([0; 4], Ok(()));
        match value {
            Quantity::Known(value) => outcome = field.store((value as i32).into(), Address(0), &mut bytes),
            Quantity::Later(expr) => {
                let expr = if field.size < DWORD.size { self.as_signed(expr) } else { expr };
                self.module.fixups.push(Fixup { at: self.here(), expr, field, span });
            }
        }
        self.emit(&bytes[..field.size]);
        outcome.map_err(|miss| miss.diagnose_at(span, sources))
    }

    #[inline(always)]
    pub fn store_dword(&mut self, (value, span): (Quantity, Span)) {
        match value {
            Quantity::Known(value) => self.emit(&(value as u32).to_be_bytes()),
            Quantity::Later(expr) => {
                self.module.fixups.push(Fixup { at: self.here(), expr, field: &DWORD, span });
                self.emit(&[0; 4]);
            }
        }
    }

    fn as_signed(&mut self, expr: Expr) -> Expr {
        let nodes = [self.module.exprs.nodes(expr), &AS_SIGNED].concat();
        self.module.exprs.add(&nodes)
    }

    /// Repeats the one byte that `store_byte` adds, without holding the copies.
    pub fn repeat(&mut self, count: u32, span: Span, store_byte: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let shape = Shape::Repeated(self.module.exprs.add(&[Node::Number(count.into())]));
        self.settled = self.len();
        self.add_fragment(shape, span);
        let (outcome, end) = (store_byte(self), self.address_of(self.fragment.into()) + i64::from(count));
        self.settled += u64::from(count);
        if end > u32::MAX.into() {
            self.plan.push(Step::Segment(Some(Address((end as u32).into()))));
        }
        self.add_fragment(Shape::Fixed, span);
        outcome
    }
}
