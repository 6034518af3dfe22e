//! The bytes so far, in the order of the output, and their addresses.
//!
//! `.text` and `.data` do not gather their bytes: the output keeps the order of the source. So the plan is simply
//! every fragment in turn. A new fragment starts at each change of section, each origin and each gap.

use index_vec::IndexVec;

use crate::link::{Plan, Step};
use crate::machines::audr32::isa::{BYTE, DWORD};
use crate::object::{
    Address, BinaryOp, Content, Expr, Field, Fixup, FragmentId, FragmentRef, Location, Module, ModuleId, Node,
    Quantity, SectionId, Shape, Unit,
};
use crate::source::limits::Limit;
use crate::source::{Result, Sources, Span};

/// The linker copies these twice, unlike the bytes of a gap.
const STORED_BYTES: Limit = Limit { max: 320 << 20, unit: "bytes in a program, apart from its gaps" };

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

pub struct Emitter<'s> {
    /// Other parts add symbols, expressions and notes to it. Only the emitter adds bytes.
    pub module: Module<'s>,
    plan: Plan,
    section: Section,
    /// The address of byte 0 of the output, as far as the labels from here on are concerned.
    origin: u32,
    /// The fragment that takes the next byte.
    fragment: FragmentId,
    bytes_before_fragment: u64,
    addresses: IndexVec<FragmentId, u32>,
}

impl<'s> Emitter<'s> {
    pub fn new(origin: u32, span: Span, wants_debug_info: bool) -> Self {
        let mut module = Module::new(Unit::Byte, wants_debug_info);
        module.add_section(b"text");
        module.add_section(b"data");
        let mut emitter = Self {
            module,
            plan: Plan::new(),
            section: Section::Text,
            origin,
            fragment: FragmentId::new(0),
            bytes_before_fragment: 0,
            addresses: IndexVec::new(),
        };
        emitter.start_segment();
        emitter.start_fragment(Shape::Fixed, span);
        emitter
    }

    pub fn finish(self) -> (Module<'s>, Plan) {
        (self.module, self.plan)
    }

    #[inline]
    pub fn section(&self) -> Section {
        self.section
    }

    /// How many bytes the output has so far.
    #[inline]
    pub fn len(&self) -> u64 {
        self.bytes_before_fragment + u64::from(self.here().offset)
    }

    /// Where the next byte goes.
    #[inline]
    pub fn here(&self) -> Location {
        self.module.end_of(self.fragment)
    }

    pub fn address_of(&self, location: Location) -> i64 {
        i64::from(self.addresses[location.fragment]) + i64::from(location.offset)
    }

    pub fn enter(&mut self, section: Section, span: Span) {
        if section != self.section {
            self.end_fragment();
            self.section = section;
            self.start_fragment(Shape::Fixed, span);
        }
    }

    pub fn set_origin(&mut self, origin: u32, span: Span) {
        self.end_fragment();
        self.origin = origin;
        self.start_segment();
        self.start_fragment(Shape::Fixed, span);
    }

    /// Addresses count modulo 2^32, so a new segment starts after a statement that passes the top.
    #[inline]
    pub fn wrap_around(&mut self, span: Span) {
        if self.address_of(self.here()) > u32::MAX.into() {
            self.set_origin(self.origin, span);
        }
    }

    /// Call before a string or a file is added. No other statement makes so many bytes of so few tokens.
    pub fn check_room(&self, more: usize, span: Span) -> Result<()> {
        let stored: usize = self.module.sections.iter().map(|section| section.bytes.len()).sum();
        STORED_BYTES.check((stored + more) as u64, span)
    }

    #[inline]
    pub fn emit(&mut self, bytes: &[u8]) {
        self.module.emit(self.fragment, bytes);
    }

    /// Adds a value, or a fixup for one that is not known yet. The value takes its room even if it does not fit.
    #[inline]
    pub fn store(&mut self, field: &'static Field, (value, span): (Quantity, Span), sources: &Sources) -> Result<()> {
        let mut bytes = [0; 4];
        let outcome = match value {
            Quantity::Known(number) => field.store((number as i32).into(), Address(0), &mut bytes),
            Quantity::Later(expr) => {
                let expr = if field.size < DWORD.size { self.as_signed(expr) } else { expr };
                self.module.fixups.push(Fixup { at: self.here(), expr, field, span });
                Ok(())
            }
        };
        self.emit(&bytes[..field.size]);
        outcome.map_err(|miss| miss.diagnose_at(span, sources))
    }

    /// [`Self::store`] for the 32 bits of an operand, which cannot fail.
    #[inline(always)]
    pub fn store_dword(&mut self, (value, span): (Quantity, Span)) {
        match value {
            Quantity::Known(number) => self.emit(&(number as u32).to_be_bytes()),
            Quantity::Later(expr) => {
                self.module.fixups.push(Fixup { at: self.here(), expr, field: &DWORD, span });
                self.emit(&[0; 4]);
            }
        }
    }

    /// Adds `count` copies of a byte for the statement at `span`. The module holds only one of them.
    pub fn fill(&mut self, count: u32, byte: (Quantity, Span), span: Span, sources: &Sources) -> Result<()> {
        let shape = Shape::Repeated(self.module.exprs.add(&[Node::Number(count.into())]));
        self.end_fragment();
        self.start_fragment(shape, span);
        let start = self.here();
        let outcome = self.store(&BYTE, byte, sources);
        self.module.note_statement(span, start, Content::Data);

        self.bytes_before_fragment += u64::from(count);
        if self.address_of(start) + i64::from(count) > u32::MAX.into() {
            self.start_segment();
        }
        self.start_fragment(Shape::Fixed, span);
        outcome
    }

    fn as_signed(&mut self, expr: Expr) -> Expr {
        let nodes = [self.module.exprs.nodes(expr), &AS_SIGNED].concat();
        self.module.exprs.add(&nodes)
    }

    fn end_fragment(&mut self) {
        self.bytes_before_fragment = self.len();
    }

    /// The address of the fragment that is about to start.
    fn next_address(&self) -> u32 {
        self.origin.wrapping_add(self.bytes_before_fragment as u32)
    }

    fn start_segment(&mut self) {
        self.plan.push(Step::Segment(Some(Address(self.next_address().into()))));
    }

    fn start_fragment(&mut self, shape: Shape, span: Span) {
        self.fragment = self.module.add_fragment(SectionId::new(self.section as usize), shape, span);
        self.addresses.push(self.next_address());
        self.plan.push(Step::Put(FragmentRef { module: ModuleId::new(0), fragment: self.fragment }));
    }
}
