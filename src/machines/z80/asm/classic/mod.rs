//! The language of sjasmplus and pasmo.
//!
//! Any expression may name what comes later, even one that decides the layout. So nothing is left for a linker: the
//! source is read again, with the values of the pass before, until all that a pass has assumed comes out true. Each
//! pass has its own messages, and only those of the last are kept.
//!
//! | part | job |
//! | --- | --- |
//! | [`input`] | Files, macros and repeats to statements, with parameters and defines replaced |
//! | [`head`], [`verbs`] | Telling a statement's label from its verb |
//! | [`assembler`] | One pass, which hands each statement to [`instruction`], [`labels`] or [`directives`] |
//! | [`expression`], [`fields`] | Values, in both assemblers' readings |
//! | [`names`] | Scopes and symbols |
//! | [`memory`] | Addresses, devices, and the record of all bytes |

mod assembler;
mod context;
mod cspect_map;
mod directives;
mod expression;
mod fields;
mod head;
mod input;
mod instruction;
mod labels;
mod memory;
mod names;
mod options;
mod style;
mod unknown;
mod verbs;
mod vocabulary;

use self::assembler::{Assembler, Findings, PassState};
use self::context::{Context, Steps};
use self::directives::files::{FileName, Files};
use self::directives::saves::Surroundings;
pub use self::directives::saves::{SavedFile, snapshot};
use self::input::{Define, Defines, Inputs, Texts, lex_piece};
use self::instruction::Instructions;
pub use self::memory::{Fill, Memory, Record, Run};
use self::names::Names;
pub use self::names::{SymbolId, SymbolKind, Symbols};
use self::style::Marks;
pub use self::style::{Style, two_readings};
pub use self::vocabulary::{has_marks, vocabulary};
use crate::machines::z80::isa::Cpu;
use crate::object::Transcript;
use crate::program::Name;
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Place, Span, quoted};
use crate::syntax::Token;
use crate::target::Job;

const MOST_PASSES: usize = 16;

#[derive(Clone, Copy)]
pub struct Settings {
    pub cpu: Cpu,
    pub origin: u32,
    pub filler: u8,
}

/// What the last pass has made.
pub struct Assembled<'s> {
    pub cpu: Cpu,
    pub style: Style,
    pub memory: Memory,
    pub symbols: Symbols<'s>,
    /// That of `END`.
    pub entry: Option<u16>,
    /// That of a file which the source saves.
    pub saved_entry: Option<u16>,
    pub saved: Vec<SavedFile>,
    pub has_saved_code: bool,
    /// These two are filled if debug information is wanted.
    pub uses: Vec<(SymbolId, Span)>,
    pub macros: Vec<Name>,
    pub transcript: Transcript,
}

pub fn assemble<'s>(
    files: &[FileId],
    settings: Settings,
    job: &'s Job,
    diagnostics: &mut Diagnostics<'s>,
) -> Assembled<'s> {
    let sources = diagnostics.sources();
    let predefined = Vec::from_iter(job.text_defines.iter().map(|define| {
        let text = format!("{}={}", define.name, define.text);
        let span = Span::start_of(sources.add_text("-D", text), ChainId::ROOT).at(0..define.name.len());
        let tokens = lex_piece(define.text.as_bytes(), span, sources);
        (Token::name(define.name.as_bytes(), span), Define::Text(tokens.into()))
    }));
    let mut carried = Carried {
        names: Names::new(sources, job.wanted.debug_info),
        marks: Marks::default(),
        steps: Steps::default(),
        texts: Texts::default(),
        inputs: Inputs::default(),
        instructions: Instructions::new(settings.cpu),
        findings: Findings::default(),
    };
    for pass in 1.. {
        let assumed = carried.findings;
        let mut assembler = carried.into_assembler(settings, job, diagnostics.fork());
        for (name, define) in &predefined {
            assembler.cx.defines.set(name, define.clone());
        }
        let outcome = assembler.read_all(files);
        let Assembler { cx, state, .. } = &assembler;
        let has_settled = cx.names.were_right()
            && cx.marks.were_right()
            && (state.findings.entry, state.findings.only_device()) == (assumed.entry, assumed.only_device())
            && !(pass == 1 && cx.stacks.has_met_undefined_name);
        if outcome.is_err() || has_settled || pass == MOST_PASSES {
            return conclude(assembler, outcome.err(), has_settled, job, diagnostics);
        }
        carried = Carried::after(assembler);
    }
    unreachable!("the last pass returns")
}

/// What goes from one pass to the next.
struct Carried<'s> {
    names: Names<'s>,
    marks: Marks,
    steps: Steps,
    texts: Texts<'s>,
    inputs: Inputs<'s>,
    instructions: Instructions<'s>,
    findings: Findings,
}

impl<'s> Carried<'s> {
    fn after(Assembler { cx, inputs, files, instructions, state, .. }: Assembler<'s>) -> Self {
        let date = inputs.expander.date;
        let mut inputs = Inputs::default();
        inputs.expander.date = date;
        Self {
            names: cx.names.for_next_pass(),
            marks: cx.marks.for_next_pass(),
            steps: cx.steps,
            texts: files.texts,
            inputs,
            instructions: instructions.for_next_pass(),
            findings: state.findings,
        }
    }

    fn into_assembler(self, settings: Settings, job: &Job, diagnostics: Diagnostics<'s>) -> Assembler<'s> {
        let Self { names, marks, steps, texts, inputs, instructions, findings } = self;
        let sources = diagnostics.sources();
        let defines = Defines::new(job.wanted.debug_info);
        let memory = Memory::new(settings.origin, findings.only_device());
        let stacks = Default::default();
        let transcript = job.wanted.transcript.then(Transcript::default);
        Assembler {
            cx: Context { sources, diagnostics, names, defines, memory, marks, steps, stacks, transcript },
            inputs,
            files: Files::new(sources, &job.include_path, texts),
            instructions,
            around: Surroundings { entry: findings.entry, filler: settings.filler },
            state: PassState::default(),
        }
    }
}

fn conclude<'s>(
    Assembler { cx, files, instructions, mut state, .. }: Assembler<'s>,
    fatal: Option<Diagnostic>,
    has_settled: bool,
    job: &Job,
    diagnostics: &mut Diagnostics<'s>,
) -> Assembled<'s> {
    // What seems wrong in a pass that has not seen all, or whose values still move, may not be.
    let is_whole = fatal.is_none() && !files.has_missed_one;
    let is_sure = |message: &&Diagnostic| match is_whole {
        true => has_settled,
        false => message.check.is_none() && !message.is_undefined_name,
    };
    diagnostics.extend(cx.diagnostics.iter().filter(is_sure).cloned());
    diagnostics.extend(fatal);
    if is_whole && !diagnostics.has_unnamed_errors() {
        match without_value(&cx.names.symbols) {
            Some(error) => diagnostics.push(error),
            None if !has_settled => diagnostics.push(unsettled(&cx.names.symbols)),
            None => {}
        }
    }
    if let Some(((name, span), device)) = state.saves.cspect_map.take().zip(cx.memory.last_device()) {
        let usual_name = [job.inputs[0].as_os_str().as_encoded_bytes(), b".map"].concat();
        let name = name.unwrap_or(FileName::of(usual_name, span));
        let map = cspect_map::cspect_map(&cx.names.symbols, device.model().page_size());
        diagnostics.report(state.saves.saved.replace(&name, &map));
    }
    Assembled {
        cpu: instructions.final_cpu(),
        style: cx.marks.found(),
        memory: cx.memory,
        symbols: cx.names.symbols,
        entry: state.findings.entry,
        saved_entry: state.saves.entry,
        saved: state.saves.saved.files,
        has_saved_code: state.saves.has_saved_code,
        uses: cx.names.uses.unwrap_or_default(),
        macros: state.macros.into_notes().chain(cx.defines.notes.unwrap_or_default()).collect(),
        transcript: cx.transcript.unwrap_or_default(),
    }
}

/// A value that is still a guess, with no fault to explain that, has come round to itself or down a very long chain.
fn without_value(symbols: &Symbols) -> Option<Diagnostic> {
    let (symbol, definition) = symbols.defined().find(|(_, definition)| definition.value.is_guess)?;
    let help =
        format!("it depends on itself, on a name that does, or on a chain of over {} later names", MOST_PASSES - 2);
    Some(Diagnostic::error(definition.span, format!("{} never gets a value", quoted(symbol.name))).help(help))
}

fn unsettled(symbols: &Symbols) -> Diagnostic {
    let moved = symbols.first_moved();
    let place = moved.and_then(|symbol| symbol.place()).map_or(Place::Nowhere, Place::Span);
    let subject = moved.map_or("the program".into(), |symbol| quoted(symbol.name));
    Diagnostic::error(place, format!("{subject} still changes after {MOST_PASSES} passes"))
        .help("look for an `IF`, `DS`, `DUP` or `ORG` that depends on a later name, and moves that name")
}
