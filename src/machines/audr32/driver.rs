//! From the inputs to a program.

use super::assembler::Assembler;
use super::image::{DWORD, Image};
use super::{Audr32, GRAMMAR, MEMORY_BYTES, MF, checks};
use crate::link::{Linker, Program, Step};
use crate::machine::{Job, Machine, Product, Vocabulary};
use crate::object::{Fixup, FragmentId, Location, Module, Node, SymbolId, Unit, Value};
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Place, Result, Sources, Span, limits};
use crate::syntax::{MacroLayer, NameKey};

/// An `mf` header is four fields of 32 bits: this number, zero, the entry point and the base.
pub const MF_MAGIC: u32 = 0x160f_106f;
const MF_ENTRY_OFFSET: u32 = 8;

impl Machine for Audr32 {
    fn build<'s>(&'s self, job: &'s Job, sources: &'s Sources, diagnostics: &mut Diagnostics<'s>) -> Product {
        let Some(files) = job.read_inputs(sources, diagnostics) else { return Product::default() };
        let mut image = self.assemble(&files, job, diagnostics);
        if diagnostics.has_fatal_error() {
            // Reading stopped early, so what seems wrong from here on may not be.
            let traced = job.is_traced.then(|| self.link(&mut image, job, &mut diagnostics.fork()));
            return traced.and_then(Result::ok).unwrap_or_default();
        }
        job.progress.start("link");
        let product = self.link(&mut image, job, diagnostics);
        diagnostics.report(product).unwrap_or_default()
    }

    fn vocabulary(&self) -> Vocabulary {
        super::vocabulary::vocabulary()
    }
}

impl Audr32 {
    fn assemble<'s>(&self, files: &[FileId], job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Image<'s> {
        let image = Image::new(self.base, Span::start_of(files[0], ChainId::ROOT), job.is_traced);
        let mut assembler = Assembler::new(image, job, diagnostics.fork());
        if *job.format == MF {
            assembler.start_with_header([MF_MAGIC, 0, 0, self.base], self.base);
        }
        let mut macros = MacroLayer::new(job.is_traced);
        for &file in files {
            if !assembler.diagnostics.has_fatal_error() {
                macros.read(file, &mut assembler);
            }
        }
        assembler.check_stand_ins();
        let Assembler { mut image, mut names, diagnostics: messages, .. } = assembler;
        diagnostics.append(messages);
        names.finish(&mut image.module);
        if let Some(notes) = &mut image.module.notes {
            notes.macros = macros.into_notes();
        }
        if *job.format == MF && !diagnostics.has_fatal_error() {
            diagnostics.report(set_entry(&mut image.module, names.get(NameKey::Global(b"main"))));
        }
        image
    }

    fn link(&self, image: &mut Image, job: &Job, diagnostics: &mut Diagnostics) -> Result<Product> {
        let undefined = undefined_uses(&image.module);
        image.module.fail_undefined(undefined, diagnostics);
        let linker = Linker { modules: image.module.alone(), arithmetic: &GRAMMAR.arithmetic };
        let layout = linker.place(&image.plan);
        let patched = linker.patch(&layout, diagnostics);
        linker.check_assertions(&layout, diagnostics);
        linker.check_comparisons(&layout, diagnostics);

        let fits = limits::OUTPUT_SIZE.allows(image.len());
        let trace = (job.is_traced && fits).then(|| linker.trace(&image.plan, &layout, &patched, MEMORY_BYTES));
        if diagnostics.has_errors() || !fits {
            return Ok(Product { trace, ..Product::default() });
        }
        if self.size > 0 && image.len() > self.size.into() {
            let message = format!("the program has {} bytes, which is over its size of {}", image.len(), self.size);
            diagnostics.push(Diagnostic::named(&checks::OVER_SIZE, Place::Nowhere, message));
        }
        let padding = u64::from(self.size).saturating_sub(image.len()) as usize;
        let has_addresses = job.format.encode.is_some();
        if !has_addresses {
            // The file is one run of bytes, whatever `#org` has said.
            image.plan.retain(|step| matches!(step, Step::Put(_)));
            image.plan.insert(0, Step::Segment(None));
        }
        let mut segments = patched.segments(&image.plan, &layout)?;
        pad(&mut segments.last_mut().expect("a plan starts with a segment").bytes, padding)?;
        let bytes = segments.pop_if(|_| !has_addresses).map(|only| only.bytes);
        let symbols = if job.symbol_file.is_some() { linker.labels(&layout) } else { Vec::new() };
        let program = Program { unit: Unit::Byte, segments, entry: None, symbols };
        Ok(Product { program: Some(program), image: bytes, trace, ..Product::default() })
    }
}

/// `main` is the last definition of that name, if the source mentions it.
fn set_entry(module: &mut Module, main: Option<SymbolId>) -> Result<()> {
    let Some(main) = main.filter(|&main| module.symbols[main].is_defined_here()) else {
        return Err(Diagnostic::error(Place::Nowhere, "`main` is not defined, and an mf file starts there"));
    };
    let at = Location { fragment: FragmentId::new(0), offset: MF_ENTRY_OFFSET };
    let (expr, span) = (module.exprs.add(&[Node::Symbol(main)]), module.symbols[main].span);
    module.fixups.push(Fixup { at, expr, field: &DWORD, span });
    Ok(())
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
                let Node::Symbol(id) = *node else { continue };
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
