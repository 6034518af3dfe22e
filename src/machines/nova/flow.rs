//! Where execution goes after an instruction: what a skip skips, and whether a pool would be run.

use super::checks;
use super::isa::Mnemonic;
use super::memory::Segment;
use crate::object::Location;
use crate::source::{ChainId, Diagnostic, Diagnostics, Span, quoted};

/// An instruction that has been assembled.
#[derive(Clone, Copy)]
pub struct Step {
    /// These two are offsets in its segment.
    pub start: u32,
    pub end: u32,
    /// With the operands that are known in its word.
    pub mnemonic: Mnemonic,
    /// Its skip is a constant that is defined further on.
    pub has_late_skip: bool,
    pub span: Span,
}

impl Step {
    fn may_skip_word_at(&self, offset: u32) -> bool {
        self.end == offset && (self.has_late_skip || self.mnemonic.may_skip())
    }
}

/// The last two instructions of each segment, the later one last. Data may lie between them, and after them.
#[derive(Default)]
pub struct Flow([[Option<Step>; 2]; 4]);

impl Flow {
    #[inline(always)]
    pub fn add(&mut self, segment: Segment, step: Step, diagnostics: &mut Diagnostics) {
        if step.span.chain != ChainId::ROOT {
            self.check_skipped_call(segment, step.span, diagnostics);
        }
        let recent = &mut self.0[segment as usize];
        *recent = [recent[1], Some(step)];
    }

    /// Whether a skip stands just before the end of a segment.
    pub fn follows_skip(&self, end: Location) -> bool {
        self.0[Segment::of(end) as usize][1].is_some_and(|last| last.may_skip_word_at(end.offset))
    }

    /// `second` may be the second instruction of a macro call.
    #[inline(never)]
    fn check_skipped_call(&self, segment: Segment, second: Span, diagnostics: &mut Diagnostics) {
        let [Some(skip), Some(first)] = self.0[segment as usize] else { return };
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

    /// The error for a pool of so many words at the end of a segment, if execution can reach it. `directive` is its
    /// `.pool`, and without one it ends a source.
    pub fn check_pool(&self, start: Location, words: usize, directive: Option<Span>) -> Option<Diagnostic> {
        let [before, last] = self.0[Segment::of(start) as usize];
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
