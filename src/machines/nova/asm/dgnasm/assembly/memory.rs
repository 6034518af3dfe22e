//! The four sections, as the four fragments of one module, and where they lie.

use super::places::Places;
use crate::link::{Plan, Step};
use crate::machines::nova::isa::memory_map::{MEMORY_WORDS, Section, ZERO_PAGE_WORDS};
use crate::object::{Address, Content, FragmentRef, Location, Module, ModuleId, SectionId, Shape, Unit};
use crate::source::{Diagnostic, Place, Span, counted};

/// Which word is the first not to fit depends on the whole program, so reading goes on well past the top of memory.
const HOPELESS_WORDS: u32 = 32 * MEMORY_WORDS;

pub struct Memory<'s> {
    /// Other parts add symbols, expressions and notes to it. Its words change only through this struct.
    pub module: Module<'s>,
    text_start: u32,
    /// For each section, the offset after each statement or object that may turn out not to fit.
    ends: [Vec<(u32, Span)>; 4],
}

impl<'s> Memory<'s> {
    pub fn new(text_start: u32, span: Span, wants_debug_info: bool) -> Self {
        let mut module = Module::new(Unit::Word, wants_debug_info);
        for section in Section::ALL {
            let section = module.add_section(section.name().as_bytes());
            module.add_fragment(section, Shape::Fixed, span);
        }
        Self { module, text_start, ends: Default::default() }
    }

    #[inline]
    pub fn end_of(&self, section: Section) -> Location {
        self.module.end_of(section.at(0).fragment)
    }

    #[inline]
    pub fn length(&self, section: Section) -> u32 {
        self.end_of(section).offset
    }

    /// Final once every input has been read.
    #[inline]
    pub fn address_of(&self, location: Location) -> u32 {
        Section::of(location).start(self.text_start, |section| self.length(section)) + location.offset
    }

    #[inline]
    pub fn emit(&mut self, section: Section, word: u16) {
        self.module.emit(section.at(0).fragment, &word.to_be_bytes());
    }

    /// Gives the number of words that were added, which is less than `count` only in a hopeless program.
    pub fn fill(&mut self, section: Section, count: u64, word: u16) -> u32 {
        let count = count.min(u64::from(HOPELESS_WORDS)) as u32;
        for _ in 0..count {
            self.emit(section, word);
        }
        count
    }

    /// Notes that the words from `start` on are those of the statement or the object at `span`.
    #[inline(always)]
    pub fn claim(&mut self, start: Location, span: Span, content: Option<Content>) {
        let section = Section::of(start);
        let end = self.module.end_of(start.fragment).offset;
        if end <= start.offset {
            return;
        }
        let surely_fits = match section {
            Section::Zero => end <= ZERO_PAGE_WORDS,
            Section::Text => self.text_start + end <= MEMORY_WORDS,
            Section::Data | Section::Bss => false,
        };
        if !surely_fits {
            self.ends[section as usize].push((end, span));
        }
        if section == Section::Bss {
            self.module.note_reservation(span, start);
        } else if let Some(content) = content {
            self.module.note_statement(span, start, content);
        } else if let Some(notes) = &mut self.module.notes {
            notes.claims.push((start, span));
        }
    }

    /// Whether the section is so far beyond memory that reading must stop.
    #[inline]
    pub fn is_hopeless(&self, section: Section) -> bool {
        self.length(section) >= HOPELESS_WORDS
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

    pub fn words(&self, section: Section) -> Vec<u16> {
        self.module
            .bytes_of(section.at(0).fragment)
            .as_chunks()
            .0
            .iter()
            .map(|&word| u16::from_be_bytes(word))
            .collect()
    }

    /// The errors, made by `error`, for the first word that does not fit in page zero and the first that does not fit
    /// in memory.
    pub fn overflows(&self, places: &Places, error: fn(Place, String) -> Diagnostic) -> Vec<Diagnostic> {
        let top = self.address_of(self.end_of(Section::Bss));
        let is_cut_short = Section::ALL.iter().any(|&section| self.is_hopeless(section));
        let beyond = |section: Section, limit: u32, total: u32, what: &str| {
            let start = self.address_of(section.at(0));
            let &(_, span) = self.ends[section as usize].iter().find(|(end, _)| start + end > limit)?;
            let at_least = if is_cut_short { "at least " } else { "" };
            let excess = counted((total - limit).into(), "word");
            Some(error(places.of(span), format!("{what} is full here: the program is {at_least}{excess} over")))
        };
        let in_page_zero = beyond(Section::Zero, ZERO_PAGE_WORDS, self.length(Section::Zero), "page zero");
        let in_memory = Section::ALL[1..].iter().find_map(|&section| beyond(section, MEMORY_WORDS, top, "memory"));
        in_page_zero.into_iter().chain(in_memory).collect()
    }

    pub fn plan(&self) -> Plan {
        let steps = |section: Section| {
            let start = section.at(0);
            let address = Address(self.address_of(start).into());
            let follows = matches!(section, Section::Data | Section::Bss);
            [
                Step::Segment((!follows).then_some(address)),
                Step::Put(FragmentRef { module: ModuleId::new(0), fragment: start.fragment }),
            ]
        };
        Section::ALL.into_iter().flat_map(steps).collect()
    }
}
