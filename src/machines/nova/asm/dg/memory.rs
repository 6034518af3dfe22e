//! The location counters of the three areas, and where the fragments of all modules lie.

use foldhash::HashMap;
use tiny_sort::stable::sort_by_key;

use super::value::{Area, Value};
use crate::link::{Plan, Step};
use crate::machines::nova::isa::memory_map::{MEMORY_WORDS, ZERO_PAGE_WORDS};
use crate::machines::nova::isa::spelling::octal;
use crate::object::{Address, FragmentRef, Location, Module, ModuleId, Node, SectionId, Shape, Unit};
use crate::program::Areas;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Result, Span, counted};

/// The words below are the hardware's and the operating system's.
const ZREL_START: u32 = 0o50;
/// Only words that share an address can be so many.
const WORDS: Limit = Limit { max: 1_000_000, unit: "words in a program" };

/// A fragment, with its place.
struct Piece {
    at: FragmentRef,
    area: Area,
    address: u32,
    /// How many words it stores. A fragment of `.BLK` stores none.
    stored: u32,
    reserved: u32,
    /// It starts where the last piece of its area ends, with no `.LOC` between them.
    follows: bool,
    /// It has had its error for landing on other words.
    collides: bool,
}

pub struct Memory {
    module: ModuleId,
    area: Area,
    counters: [u32; 3],
    /// How far each counter has ever come.
    highest: [u32; 3],
    pieces: Vec<Piece>,
    /// For each area, where its last piece ends. Nothing after a `.LOC`.
    ends: [Option<u32>; 3],
    /// The last piece ends at the current address, and may grow.
    is_open: bool,
    /// The statement that has stored the word at each address.
    owners: HashMap<u32, Span>,
    words: u64,
}

impl Memory {
    pub fn new(nrel_start: u32) -> Self {
        let starts = [0, ZREL_START, nrel_start];
        Self {
            module: ModuleId::new(0),
            area: Area::Absolute,
            counters: starts,
            highest: starts,
            pieces: Vec::new(),
            ends: [None; 3],
            is_open: false,
            owners: HashMap::default(),
            words: 0,
        }
    }

    /// An empty module, which starts in absolute code at 0, and follows the earlier ones in the other areas.
    pub fn start_module<'s>(&mut self, id: ModuleId, wants_debug_info: bool) -> Module<'s> {
        self.module = id;
        self.counters = self.highest;
        self.go(Area::Absolute, 0);
        self.ends[Area::Absolute as usize] = None;
        let mut module = Module::new(Unit::Word, wants_debug_info);
        for area in Area::ALL {
            module.add_section(area.name().as_bytes());
        }
        module
    }

    /// The address of the next word.
    pub fn here(&self) -> Value {
        Value { number: self.counter() as u16, area: self.area }
    }

    /// The same as a place in the module.
    pub fn location(&mut self, module: &mut Module, span: Span) -> Location {
        if !self.is_open {
            self.add_piece(Shape::Fixed, module, span);
            self.is_open = true;
        }
        module.end_of(self.pieces[self.pieces.len() - 1].at.fragment)
    }

    pub fn enter(&mut self, area: Area) {
        self.go(area, self.counters[area as usize]);
    }

    pub fn locate(&mut self, target: Value, span: Span) -> Result<()> {
        let address = u32::from(target.number);
        // In the other areas `.LOC .+N` reserves words as `.BLK` does, and so may end just after the last.
        check_end(target.area, address + u32::from(target.area == Area::Absolute), span)?;
        self.go(target.area, address);
        self.ends[target.area as usize] = None;
        Ok(())
    }

    /// Passes over words. They count as used in a map, and are no part of the output.
    pub fn reserve(&mut self, count: u16, module: &mut Module, span: Span) -> Result<()> {
        let end = self.counter() + u32::from(count);
        check_end(self.area, end, span)?;
        let copies = module.exprs.add(&[Node::Number(count.into())]);
        let block = self.add_piece(Shape::Repeated(copies), module, span);
        module.emit(block.fragment, &[0; 2]);
        self.pieces.last_mut().expect("the block is a piece").reserved = count.into();
        self.go(self.area, end);
        self.ends[self.area as usize] = Some(end);
        Ok(())
    }

    /// Adds words of zero, and gives the place of the first.
    pub fn store(
        &mut self,
        count: u32,
        module: &mut Module,
        span: Span,
        diagnostics: &mut Diagnostics,
    ) -> Result<Location> {
        let start = self.counter();
        check_end(self.area, start + count, span)?;
        WORDS.spend(&mut self.words, count.into(), span)?;
        let at = self.location(module, span);
        let piece = self.pieces.last_mut().expect("a piece is open");
        for address in start..start + count {
            module.emit(at.fragment, &[0; 2]);
            if let Some(first) = self.owners.insert(address, span).filter(|_| !piece.collides) {
                piece.collides = true;
                diagnostics.push(collision(address, span, first));
            }
        }
        piece.stored += count;
        self.set_counter(start + count);
        self.ends[self.area as usize] = Some(start + count);
        Ok(at)
    }

    /// The address of the word that was stored before all others, RAM areas aside.
    pub fn first_stored(&self, areas: &Areas) -> Option<Address> {
        let stored = self.pieces.iter().filter(|piece| piece.stored > 0);
        stored.map(|piece| Address(piece.address.into())).find(|&address| !areas.is_ram(address))
    }

    /// Every fragment at its address, area by area.
    pub fn plan(&self) -> Plan {
        let mut pieces = Vec::from_iter(&self.pieces);
        sort_by_key(&mut pieces, |piece| (piece.area, piece.address));
        let mut plan = Plan::new();
        let mut end = None;
        for piece in pieces {
            if !piece.follows || end != Some(piece.address) {
                plan.push(piece.segment());
            }
            plan.push(Step::Put(piece.at));
            end = Some(piece.address + piece.stored + piece.reserved);
        }
        plan
    }

    /// The words that are stored, by rising address, with a segment for each run.
    pub fn runs(&self) -> Plan {
        let mut pieces = Vec::from_iter(self.pieces.iter().filter(|piece| piece.stored > 0));
        sort_by_key(&mut pieces, |piece| piece.address);
        let mut plan = Plan::new();
        for run in pieces.chunk_by(|left, right| left.address + left.stored == right.address) {
            plan.push(run[0].segment());
            plan.extend(run.iter().map(|piece| Step::Put(piece.at)));
        }
        plan
    }

    fn counter(&self) -> u32 {
        self.counters[self.area as usize]
    }

    fn set_counter(&mut self, address: u32) {
        let index = self.area as usize;
        self.counters[index] = address;
        self.highest[index] = self.highest[index].max(address);
    }

    fn go(&mut self, area: Area, address: u32) {
        self.area = area;
        self.is_open = false;
        self.set_counter(address);
    }

    fn add_piece(&mut self, shape: Shape, module: &mut Module, span: Span) -> FragmentRef {
        let fragment = module.add_fragment(SectionId::new(self.area as usize), shape, span);
        let at = FragmentRef { module: self.module, fragment };
        let address = self.counter();
        let follows = self.ends[self.area as usize] == Some(address);
        self.pieces.push(Piece { at, area: self.area, address, stored: 0, reserved: 0, follows, collides: false });
        at
    }
}

impl Piece {
    fn segment(&self) -> Step {
        Step::Segment(Some(Address(self.address.into())))
    }
}

/// Refuses words that lie below `end`, and not all in their area. No later address would be of any use.
fn check_end(area: Area, end: u32, span: Span) -> Result<()> {
    let (limit, what, help) = match area {
        Area::Zrel => (ZERO_PAGE_WORDS, "page zero", "the `.ZREL` parts of all modules share 050 to 0377"),
        _ => (MEMORY_WORDS, "memory", "an address has 15 bits, and a negative value counts as a large one"),
    };
    if end <= limit {
        return Ok(());
    }
    let excess = counted((end - limit).into(), "word");
    let last = octal(limit - 1);
    Err(Diagnostic::fatal(span, format!("this passes {last}, the end of {what}, by {excess}")).help(help))
}

fn collision(address: u32, second: Span, first: Span) -> Diagnostic {
    Diagnostic::error(second, format!("two words have the address {}", octal(address)))
        .note(first, "the other one is stored here")
        .help("each module starts in absolute code at 0; `.NREL` puts modules one after another")
}
