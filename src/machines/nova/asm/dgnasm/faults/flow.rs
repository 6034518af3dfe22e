//! Where execution goes after an instruction: what a skip skips, and whether a pool would be run.

use crate::machines::nova::checks;
use crate::machines::nova::isa::Mnemonic;
use crate::machines::nova::isa::memory_map::Section;
use crate::object::Location;
use crate::source::{ChainId, Diagnostic, Diagnostics, Span, quoted};

/// An instruction that has been assembled.
#[derive(Clone, Copy)]
pub struct Emitted {
    /// The offset of its first word in its section.
    pub start: u32,
    /// The offset after its last word.
    pub end: u32,
    /// Its word holds the operands that are known so far.
    pub mnemonic: Mnemonic,
    /// Its skip is a constant that is defined further on.
    pub has_late_skip: bool,
    pub span: Span,
}

impl Emitted {
    fn may_skip_word_at(&self, offset: u32) -> bool {
        self.end == offset && (self.has_late_skip || self.mnemonic.may_skip())
    }
}

#[derive(Default)]
pub struct Flow {
    /// The last two instructions of each section, the later one last. Data may lie between them, and after them.
    recent: [[Option<Emitted>; 2]; 4],
    /// For each pool that ends a source's text and would be run: where it ends, and the error if more text follows.
    open_ends: Vec<(u32, Diagnostic)>,
}

impl Flow {
    #[inline(always)]
    pub fn add(&mut self, section: Section, instruction: Emitted, diagnostics: &mut Diagnostics) {
        if instruction.span.chain != ChainId::ROOT {
            self.check_skipped_call(section, instruction.span, diagnostics);
        }
        let recent = &mut self.recent[section as usize];
        *recent = [recent[1], Some(instruction)];
    }

    /// Whether a skip stands just before the end of a section.
    pub fn follows_skip(&self, end: Location) -> bool {
        self.recent[Section::of(end) as usize][1].is_some_and(|last| last.may_skip_word_at(end.offset))
    }

    /// `second` may be the second instruction of a macro call.
    #[inline(never)]
    fn check_skipped_call(&self, section: Section, second: Span, diagnostics: &mut Diagnostics) {
        let [Some(skip), Some(first)] = self.recent[section as usize] else { return };
        if !skip.may_skip_word_at(first.start) {
            return;
        }
        let sources = diagnostics.sources();
        let Some(call) = sources.chains.call_that_gave([first.span, second], skip.span) else { return };
        let message =
            format!("{} gives several instructions, and only the first can be skipped", quoted(sources.spelling(call)));
        diagnostics.push(
            Diagnostic::named(&checks::SKIPS_ONE, call, message)
                .note(skip.span, "the skip")
                .help("to skip them all, reverse the test and follow it with a `JMP` past the call"),
        );
    }

    /// Reports a pool of so many words at `start`, if execution can reach it. `directive` is its `.pool`. Without one
    /// it ends a source, which is a fault only if a later input adds to text.
    pub fn check_pool(
        &mut self,
        start: Location,
        words: usize,
        directive: Option<Span>,
        diagnostics: &mut Diagnostics,
    ) {
        let Some(error) = self.runs_into_pool(start, words, directive) else { return };
        if directive.is_some() {
            diagnostics.push(error);
        } else if Section::of(start) == Section::Text {
            self.open_ends.push((start.offset + words as u32, error));
        }
    }

    /// Call after the last input, with the final length of text.
    pub fn finish(self, text_length: u32, diagnostics: &mut Diagnostics) {
        for (end, error) in self.open_ends {
            if text_length > end {
                diagnostics.push(error);
            }
        }
    }

    fn runs_into_pool(&self, start: Location, words: usize, directive: Option<Span>) -> Option<Diagnostic> {
        let [before, last] = self.recent[Section::of(start) as usize];
        let last = last.filter(|last| last.end == start.offset && words > 0)?;
        let skip = before.filter(|before| before.may_skip_word_at(last.start));
        let passes_pool = last.mnemonic.stops() || (last.mnemonic.always_skips() && words == 1);
        if passes_pool && skip.is_none() {
            return None;
        }
        let error = match directive {
            Some(pool) => {
                let message = "execution runs into this pool, and would take its literals for instructions";
                Diagnostic::named(&checks::RUNS_INTO_POOL, pool, message)
                    .note(last.span, "the instruction before it")
                    .help("`JMP` over the pool, or move it below a `JMP`; to run the words, write them with `.word`")
            }
            None => {
                let message = "execution runs on into this source's literals, which lie before the next input's text";
                Diagnostic::named(&checks::RUNS_INTO_POOL, last.span, message)
                    .help("to go on in the next input, `JMP` to a label there; to stop here, add a `HALT`")
            }
        };
        Some(match skip.filter(|_| passes_pool) {
            Some(skip) => error.note(skip.span, "this can skip the last instruction"),
            None => error,
        })
    }
}
