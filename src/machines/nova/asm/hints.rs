//! Hints for a source that is meant for another CPU, or written in the other dialect.

use super::dg;
use crate::machines::nova::isa::{Cpu, MNEMONICS};
use crate::source::{Diagnostic, Place, Severity, Sources, Span};
use crate::syntax::Keyword;
use crate::syntax::lexing::statement_of;

/// Why a word that looks like an instruction may not be one.
pub fn other_cpu_hint(word: &[u8]) -> Option<String> {
    let instruction = MNEMONICS.get(Keyword::of(word))?.instruction();
    let cpus: Vec<_> = Cpu::ALL.into_iter().filter(|&cpu| instruction.is_native_to(cpu)).map(Cpu::name).collect();
    Some(format!("it is an instruction of these CPUs, unless a label has its spelling: {}", cpus.join(", ")))
}

/// For a message of `dgnasm`. A line of `dg` can fail there in many ways, so the line decides, and not the fault.
pub fn with_dialect_hint(diagnostic: Diagnostic, sources: &Sources) -> Diagnostic {
    const HINT: &str = "this looks like Data General's own language, which `--dialect dg` reads";
    let Place::Span(span) = diagnostic.place else { return diagnostic };
    if diagnostic.severity != Severity::Error || !is_in_statement_of_dg(span, sources) {
        return diagnostic;
    }
    let help = diagnostic.help.as_ref().map_or(HINT.into(), |help| format!("{HINT}; if not, {help}"));
    diagnostic.help(help)
}

fn is_in_statement_of_dg(span: Span, sources: &Sources) -> bool {
    // Each word of one huge line may have an error, and must not cost a reading of it all.
    const LONGEST_READ: usize = 256;
    if !sources.has_text(span) || !sources.is_source(span.file) {
        return false;
    }
    let (_, line) = sources.line_around(span);
    let head = span.at(line.start..line.end.min(line.start + LONGEST_READ));
    let tokens = dg::tokens_of(head, sources).unwrap_or_default();
    let statement = statement_of(&tokens);
    dg::is_own_statement(statement) && statement[0].span.start <= span.start
}
