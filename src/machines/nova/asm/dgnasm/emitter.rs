//! Where the words of one source go.

use std::ops::Range;

use super::assembly::located::Located;
use super::assembly::memory::Memory;
use super::assembly::task::{SourceWork, Task, Work};
use crate::machines::nova::isa::memory_map::Section;
use crate::object::{Content, Location, SymbolId};
use crate::source::{Diagnostic, Result, Span};

pub struct Emitter<'a, 's> {
    pub memory: &'a mut Memory<'s>,
    tasks: &'a mut Vec<Task>,
    located: &'a mut Located,
    /// The source's file symbol, as an index into the symbol list.
    file_symbol: usize,
    section: Section,
    statement_start: Location,
    /// Page zero from this source's first `.loc` there, to its last label so far.
    below_loc: Option<Range<u32>>,
}

impl<'a, 's> Emitter<'a, 's> {
    pub fn new(
        memory: &'a mut Memory<'s>,
        tasks: &'a mut Vec<Task>,
        located: &'a mut Located,
        file_symbol: usize,
    ) -> Self {
        let section = Section::Text;
        Self { statement_start: memory.end_of(section), memory, tasks, located, file_symbol, section, below_loc: None }
    }

    /// Call after the source's last word.
    pub fn finish(&mut self) {
        if let Some(Range { start, end }) = self.below_loc {
            self.located.add(start..end.max(self.memory.length(Section::Zero)));
        }
    }

    #[inline]
    pub fn section(&self) -> Section {
        self.section
    }

    pub fn enter(&mut self, section: Section) {
        self.section = section;
    }

    /// The first word of the statement that is being read, or else of the next one.
    #[inline]
    pub fn statement_start(&self) -> Location {
        self.statement_start
    }

    #[inline]
    pub fn start_statement(&mut self) {
        self.statement_start = self.here();
    }

    /// Where the next word goes.
    #[inline]
    pub fn here(&self) -> Location {
        self.memory.end_of(self.section)
    }

    #[inline]
    pub fn is_hopeless(&self) -> bool {
        self.memory.is_hopeless(self.section)
    }

    /// Refuses a statement that would store a word in bss.
    #[inline]
    pub fn check_storable(&self, span: Span) -> Result<()> {
        if self.section == Section::Bss {
            return Err(
                Diagnostic::error(span, "bss cannot hold a word").help("in bss, a number reserves that many words")
            );
        }
        Ok(())
    }

    #[inline]
    pub fn emit(&mut self, word: u16) {
        self.memory.emit(self.section, word);
    }

    /// Gives the number of words that were added, which is less than `count` only in a hopeless program.
    #[inline]
    pub fn fill(&mut self, count: u64, word: u16) -> u32 {
        self.memory.fill(self.section, count, word)
    }

    /// Leaves work for the linker, and gives the index of its task.
    #[inline]
    pub fn defer(&mut self, at: Location, span: Span, work: SourceWork) -> usize {
        self.tasks.push(Task { at, span, file: self.file_symbol, work: Work::Source(work) });
        self.tasks.len() - 1
    }

    /// `.ent` waits for the linker, since its label may be another input's.
    pub fn name_entry(&mut self, label: SymbolId, span: Span) {
        self.tasks.push(Task { at: self.here(), span, file: self.file_symbol, work: Work::Entry(Some(label)) });
    }

    /// Gives a task its word, if that was not known when it was deferred.
    pub fn move_task(&mut self, task: usize, at: Location) {
        self.tasks[task].at = at;
    }

    /// Notes that the statement at `span` has ended, and that its words are data.
    #[inline]
    pub fn note_data(&mut self, span: Span) {
        self.memory.claim(self.statement_start, span, Some(Content::Data));
    }

    /// Notes that the statement at `span` has ended, and is an instruction.
    #[inline]
    pub fn note_instruction(&mut self, span: Span) {
        self.memory.claim(self.statement_start, span, Some(Content::Code(None)));
        if self.section == Section::Zero {
            self.located.add_instruction(self.statement_start.offset);
        }
    }

    pub fn note_loc(&mut self) {
        if self.section == Section::Zero {
            self.below_loc.get_or_insert(self.statement_start.offset..self.statement_start.offset);
        }
    }

    /// A label may follow the last word of page zero, and is below the `.loc` all the same.
    pub fn note_label(&mut self) {
        if self.section == Section::Zero
            && let Some(below_loc) = &mut self.below_loc
        {
            below_loc.end = self.statement_start.offset + 1;
        }
    }
}
