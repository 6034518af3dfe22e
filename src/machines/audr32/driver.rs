//! From the inputs to a program.

use super::assembler::Assembler;
use super::file_scope::behind;
use super::image::{DWORD, Image};
use super::ranges::{Ranges, Room};
use super::{Audr32, GRAMMAR, MEMORY_BYTES, MF, TARGET, checks};
use crate::link::{Closing, Linker, Plan, Step, link_if_sound};
use crate::object::{
    Address, Fixup, FragmentId, Location, Module, ModuleId, Node, Quantity, SymbolId, SymbolRef, Value,
};
use crate::program::{Artifact, Linked};
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Place, Result, Span, limits};
use crate::syntax::{MacroLayer, NameKey};
use crate::target::{Job, Machine, Vocabulary};

/// An `mf` header is four fields of 32 bits: this number, zero, the entry point and the base.
pub const MF_MAGIC: u32 = 0x160f_106f;
pub const MF_HEADER_BYTES: usize = 16;
const MF_ENTRY_OFFSET: u32 = 8;

impl Machine for Audr32 {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        let Some(files) = job.read_inputs(diagnostics) else { return Linked::default() };
        let assembled = self.assemble(&files, job, diagnostics);
        link_if_sound(job.wanted, diagnostics, |diagnostics| self.link_module(assembled, job, diagnostics))
    }

    fn vocabulary(&self) -> Vocabulary {
        super::vocabulary::vocabulary()
    }
}

/// All that linking needs.
struct Assembled<'s> {
    image: Image<'s>,
    ranges: Ranges,
    /// The last definition of that name.
    main: Option<SymbolId>,
}

impl Audr32 {
    fn assemble<'s>(&self, files: &[FileId], job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Assembled<'s> {
        let image = Image::new(self.base, Span::start_of(files[0], ChainId::ROOT), job.wanted.debug_info);
        let mut assembler = Assembler::new(image, job, diagnostics.fork());
        assembler.expect_text(files.iter().map(|&file| diagnostics.sources().bytes(file).len()).sum());
        if *job.format == MF {
            assembler.start_with_header([MF_MAGIC, 0, 0, self.base], self.base);
        }
        let mut macros = MacroLayer::new(job.wanted.debug_info);
        for &file in files {
            if !assembler.diagnostics.has_fatal_error() {
                macros.read(file, &mut assembler);
            }
        }
        if !assembler.diagnostics.has_fatal_error() {
            assembler.finish();
        }
        let main = assembler.names.get(NameKey::Global(b"main"));
        let main = main.filter(|&main| assembler.image.module.symbols[main].is_defined_here());
        if *job.format == MF && !assembler.diagnostics.has_fatal_error() {
            put_entry_in_header(&mut assembler, main);
        }
        let Assembler { mut image, ranges, diagnostics: messages, .. } = assembler;
        diagnostics.append(messages);
        if let Some(notes) = &mut image.module.notes {
            notes.macros = macros.into_notes();
        }
        Assembled { image, ranges, main }
    }

    fn link_module(&self, assembled: Assembled, job: &Job, diagnostics: &mut Diagnostics) -> Linked {
        let Assembled { mut image, ranges, main } = assembled;
        let undefined = undefined_uses(&image.module);
        image.module.fail_undefined(undefined, diagnostics);
        let linker = Linker { modules: image.module.alone(), arithmetic: &GRAMMAR.arithmetic };
        let layout = linker.place(&image.plan);
        let patched = linker.patch(&layout, diagnostics);
        ranges.check_waiting(linker, &layout, diagnostics);
        linker.check_assertions(&layout, diagnostics);
        linker.check_comparisons(&layout, diagnostics);
        // A program beyond the limit has had its error.
        if !limits::OUTPUT_SIZE.allows(image.len()) {
            return Linked::default();
        }
        if !diagnostics.has_errors() {
            diagnostics.extend(self.over_size(image.len()));
        }

        let loaded = if job.format.is_records() { image.plan.clone() } else { self.as_one_run(&image.plan) };
        let closing = Closing {
            cpu: TARGET.name,
            memory: MEMORY_BYTES,
            plan: &image.plan,
            loaded: &loaded,
            layout: &layout,
            patched: &patched,
            wanted: job.wanted,
        };
        linker.close(closing, diagnostics).into_linked(|mut program| {
            let padding = u64::from(self.size).saturating_sub(image.len()) as usize;
            let last = program.segments.last_mut().expect("a plan starts with a segment");
            diagnostics.report(pad(&mut last.bytes, padding))?;
            let main = main.map(|symbol| SymbolRef { module: ModuleId::new(0), symbol });
            let entry = main.and_then(|main| layout.value_of(&mut linker.evaluator(), main).ok());
            program.entry = entry.map(|value| Address((value as u32).into()));
            Some(Artifact::Program(program))
        })
    }

    fn over_size(&self, length: u64) -> Option<Diagnostic> {
        if self.size == 0 || length <= self.size.into() {
            return None;
        }
        let message = format!("the program has {length} bytes, which is over its size of {}", self.size);
        let help = "make the program smaller, or the size larger; with no size it is written as it is";
        Some(Diagnostic::named(&checks::OVER_SIZE, Place::Nowhere, message).help(help))
    }

    /// An image is loaded at the base as one run of bytes, whatever `#org` has said.
    fn as_one_run(&self, plan: &[Step]) -> Plan {
        let start = Step::Segment(Some(Address(self.base.into())));
        std::iter::once(start).chain(Step::fragments(plan).map(Step::Put)).collect()
    }
}

fn put_entry_in_header(assembler: &mut Assembler, main: Option<SymbolId>) {
    let Assembler { image: Image { module, .. }, file_scopes, ranges, diagnostics, .. } = assembler;
    let Some(main) = main else {
        return diagnostics
            .push(Diagnostic::error(Place::Nowhere, "`main` is not defined, and an mf file starts there"));
    };
    file_scopes.check_entry(main, module, diagnostics);
    let at = Location { fragment: FragmentId::new(0), offset: MF_ENTRY_OFFSET };
    let expr = module.exprs.add(&[Node::Symbol(main)]);
    let span = module.symbols[main].span;
    ranges.check(Room::Dword, (Quantity::Later(expr), span), diagnostics);
    module.fixups.push(Fixup { at, expr, field: &DWORD, span });
}

/// The first use of each undefined name that the program needs. A constant that nothing uses may name any.
fn undefined_uses(module: &Module) -> Vec<(SymbolId, Span)> {
    let fixups = module.fixups.iter().map(|fixup| (fixup.expr, fixup.span));
    let mut is_seen = index_vec::index_vec![false; module.symbols.len()];
    let (mut uses, mut waiting) = (Vec::new(), Vec::new());
    for root in fixups.chain(module.assertions.iter().map(|assertion| (assertion.condition, assertion.span))) {
        waiting.push(root);
        while let Some((expr, span)) = waiting.pop() {
            for node in module.exprs.nodes(expr) {
                let Some(id) = node.symbol().map(|id| behind(module, id)) else { continue };
                match module.symbols[id].value {
                    _ if std::mem::replace(&mut is_seen[id], true) => {}
                    Value::Undefined => uses.push((id, span)),
                    Value::Computed(body) => waiting.push((body, module.symbols[id].span)),
                    _ => {}
                }
            }
        }
    }
    uses
}

/// Adds zeros. A program may be a gigabyte and its padding four, so neither is copied without need.
fn pad(bytes: &mut Vec<u8>, padding: usize) -> Result<()> {
    let size = bytes.len() + padding;
    let no_room = |_| Diagnostic::error(Place::Nowhere, format!("there is no memory for a program of {size} bytes"));
    if padding <= bytes.len() {
        bytes.try_reserve_exact(padding).map_err(no_room)?;
        bytes.resize(size, 0);
        return Ok(());
    }
    // Fresh zeros take no memory until they are written to. Asking for them cannot fail gently, so the room is tried first.
    Vec::<u8>::new().try_reserve_exact(size).map_err(no_room)?;
    let mut padded = vec![0; size];
    padded[..bytes.len()].copy_from_slice(bytes);
    *bytes = padded;
    Ok(())
}
