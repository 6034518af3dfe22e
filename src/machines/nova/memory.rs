//! The four segments, as the four fragments of one module, and where they lie.

use crate::link::{Plan, Step};
use crate::object::{Address, Content, FragmentId, FragmentRef, Location, Module, ModuleId, SectionId, Shape, Unit};
use crate::source::{Diagnostic, Result, Span, counted};

pub const MEMORY_WORDS: u32 = 0x8000;
pub const ZERO_PAGE_WORDS: u32 = 0x100;
const STACK_PAGE_WORDS: u32 = 1024;

/// Which word is the first not to fit depends on the whole program, so reading goes on well past the top of memory.
const HOPELESS_WORDS: u32 = 32 * MEMORY_WORDS;

/// In the order of their addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    Zero,
    Text,
    Data,
    Bss,
}

impl Segment {
    pub const ALL: [Self; 4] = [Self::Zero, Self::Text, Self::Data, Self::Bss];
    /// Those that have words in an a.out.
    pub const STORED: [Self; 3] = [Self::Zero, Self::Text, Self::Data];

    pub fn name(self) -> &'static str {
        ["zero", "text", "data", "bss"][self as usize]
    }

    #[inline]
    pub fn of(location: Location) -> Self {
        Self::ALL[location.fragment.index()]
    }

    #[inline]
    pub fn at(self, offset: u32) -> Location {
        Location { fragment: FragmentId::new(self as usize), offset }
    }

    /// Its first address, given that of text and the length of each segment.
    #[inline]
    pub fn start(self, text_start: u32, length: impl Fn(Self) -> u32) -> u32 {
        match self {
            Self::Zero => 0,
            Self::Text => text_start,
            Self::Data => text_start + length(Self::Text),
            Self::Bss => text_start + length(Self::Text) + length(Self::Data),
        }
    }
}

/// The lowest address at which text can start.
pub fn after_stack(stack_pages: u8) -> u32 {
    (STACK_PAGE_WORDS * u32::from(stack_pages)).max(ZERO_PAGE_WORDS)
}

pub struct Memory<'s> {
    pub module: Module<'s>,
    text_start: u32,
    /// For each segment, the offset after each statement or object that may turn out not to fit.
    ends: [Vec<(u32, Span)>; 4],
}

/// The first word that does not fit.
pub struct Overflow {
    pub span: Span,
    pub message: String,
}

impl<'s> Memory<'s> {
    pub fn new(text_start: u32, span: Span, wants_debug_info: bool) -> Self {
        let mut module = Module::new(Unit::Word, wants_debug_info);
        for segment in Segment::ALL {
            let section = module.add_section(segment.name().as_bytes());
            module.add_fragment(section, Shape::Fixed, span);
        }
        Self { module, text_start, ends: Default::default() }
    }

    #[inline]
    pub fn end_of(&self, segment: Segment) -> Location {
        self.module.end_of(segment.at(0).fragment)
    }

    #[inline]
    pub fn length(&self, segment: Segment) -> u32 {
        self.end_of(segment).offset
    }

    /// Final once every input has been read.
    #[inline]
    pub fn address_of(&self, location: Location) -> u32 {
        Segment::of(location).start(self.text_start, |segment| self.length(segment)) + location.offset
    }

    #[inline]
    pub fn emit(&mut self, segment: Segment, word: u16) {
        self.module.emit(segment.at(0).fragment, &word.to_be_bytes());
    }

    /// Gives the number of words that were added, which is less than `count` only in a hopeless program.
    pub fn fill(&mut self, segment: Segment, count: u64, word: u16) -> u32 {
        let count = count.min(u64::from(HOPELESS_WORDS)) as u32;
        (0..count).for_each(|_| self.emit(segment, word));
        count
    }

    /// Notes that the words from `start` on are those of the statement or the object at `span`.
    #[inline(always)]
    pub fn claim(&mut self, start: Location, span: Span, content: Option<Content>) {
        let (segment, end) = (Segment::of(start), self.module.end_of(start.fragment).offset);
        if end > start.offset {
            let surely_fits = match segment {
                Segment::Zero => end <= ZERO_PAGE_WORDS,
                Segment::Text => self.text_start + end <= MEMORY_WORDS,
                Segment::Data | Segment::Bss => false,
            };
            if !surely_fits {
                self.ends[segment as usize].push((end, span));
            }
            if let Some(content) = content.filter(|_| segment != Segment::Bss) {
                self.module.note_statement(span, start, content);
            }
        }
    }

    #[inline]
    pub fn is_hopeless(&self, segment: Segment) -> bool {
        self.length(segment) >= HOPELESS_WORDS
    }

    #[inline]
    pub fn change(&mut self, at: Location, change: impl FnOnce(u16) -> u16) {
        let section = &mut self.module.sections[SectionId::new(at.fragment.index())];
        let word = &mut section.bytes.as_chunks_mut().0[at.offset as usize];
        *word = change(u16::from_be_bytes(*word)).to_be_bytes();
    }

    pub fn word_at(&self, at: Location) -> u16 {
        u16::from_be_bytes(self.module.bytes_of(at.fragment).as_chunks().0[at.offset as usize])
    }

    pub fn words(&self, segment: Segment) -> Vec<u16> {
        self.module.bytes_of(segment.at(0).fragment).as_chunks().0.iter().map(|&it| u16::from_be_bytes(it)).collect()
    }

    /// That of page zero, and that of memory.
    pub fn overflows(&self) -> impl Iterator<Item = Overflow> {
        let top = self.address_of(self.end_of(Segment::Bss));
        let beyond = |segment: Segment, limit: u32, total: u32, what: &str| {
            let start = self.address_of(segment.at(0));
            let &(_, span) = self.ends[segment as usize].iter().find(|(end, _)| start + end > limit)?;
            let at_least = if Segment::ALL.iter().any(|&it| self.is_hopeless(it)) { "at least " } else { "" };
            let excess = counted((total - limit).into(), "word");
            Some(Overflow { span, message: format!("{what} is full here: the program is {at_least}{excess} over") })
        };
        let in_memory = Segment::ALL[1..].iter().find_map(|&it| beyond(it, MEMORY_WORDS, top, "memory"));
        beyond(Segment::Zero, ZERO_PAGE_WORDS, self.length(Segment::Zero), "page zero").into_iter().chain(in_memory)
    }

    pub fn plan(&self) -> Plan {
        let steps = |segment: Segment| {
            let (start, module) = (segment.at(0), ModuleId::new(0));
            let address = Address(self.address_of(start).into());
            [Step::Segment(Some(address)), Step::Put(FragmentRef { module, fragment: start.fragment })]
        };
        Segment::ALL.into_iter().flat_map(steps).collect()
    }
}

/// Refuses a statement that would store a word in bss.
#[inline]
pub fn check_storable(segment: Segment, span: Span) -> Result<()> {
    let refusal =
        || Diagnostic::error(span, "bss cannot hold a word").help("in bss, a number reserves that many words");
    if segment == Segment::Bss { Err(refusal()) } else { Ok(()) }
}
