//! From modules to a program.

use std::path::PathBuf;

use super::assembler::Assembler;
use super::link_set::LinkSet;
use super::outline::Outline;
use super::overlay::Paging;
use super::report::{Linked, Reporter};
use super::{Dcpu16, Loader, MEMORY_WORDS, RAW_LOW_FIRST, bind, check, gc, overlay, short_literals};
use crate::link::{Layout, Plan, Program, ProgramSymbol};
use crate::machine::{Job, Machine, Product};
use crate::object::{Address, Module, ModuleId, SymbolRef, Unit, Visibility};
use crate::source::{Diagnostics, FileId, Result, Sources};
use crate::syntax::NameKey;

impl Machine for Dcpu16 {
    fn build<'s>(&'s self, job: &'s Job, sources: &'s Sources, diagnostics: &mut Diagnostics<'s>) -> Product {
        let Some(files) = self.read(&job.inputs, diagnostics) else { return Product::default() };
        let mut set = self.assemble_all(&files, job, diagnostics);
        if diagnostics.has_fatal_error() {
            return Product::default();
        }
        if let Some(report) = self.report.filter(|report| report.only_parses()) {
            // Binding gives names their full forms. Its faults are not these reports' concern.
            bind::bind(&mut set.modules, &set.outlines, self.is_relaxed, &mut Diagnostics::new(sources));
            return Product { report: Reporter::new(&set, sources, None).print(report), ..Product::default() };
        }
        bind::bind(&mut set.modules, &set.outlines, self.is_relaxed, diagnostics);
        bind::check_uses(&set.modules, &set.outlines, diagnostics);
        let mut product = Product::default();
        let linked = self.link(set, job, &mut product, diagnostics);
        diagnostics.report(linked);
        product
    }
}

impl Dcpu16 {
    /// In link order.
    fn read(&self, inputs: &[PathBuf], diagnostics: &mut Diagnostics) -> Option<Vec<FileId>> {
        let sources = diagnostics.sources();
        let overlaid = self.overlays.iter().flat_map(|settings| settings.overlays.iter().flatten());
        let modules = inputs.iter().chain(overlaid).map(|path| sources.read_input(path));
        let files: Vec<_> =
            self.loader.read(sources).into_iter().chain(modules).map(|it| diagnostics.report(it)).collect();
        files.into_iter().collect()
    }

    fn assemble_all<'s>(&'s self, files: &[FileId], job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> LinkSet<'s> {
        let sources = diagnostics.sources();
        let assemble =
            |file, symbols: &[_]| Assembler::new(self, job, symbols, sources).with_defines(&job.defines).assemble(file);
        let mut assembled: Vec<_> = files.iter().map(|&file| assemble(file, &[])).collect();

        // `Pop` or `peek` is a register only where no symbol has that spelling, which a later module may decide.
        let mut is_public = foldhash::HashMap::default();
        for (index, &file) in files.iter().enumerate() {
            let visibility = |(module, outline, _): &(Module, Outline<'s>, _), name| {
                let symbol = &module.symbols[outline.names.get(NameKey::Global(name))?];
                symbol.is_defined_here().then_some(symbol.visibility)
            };
            let mut symbols = assembled[index].1.soft_registers.clone();
            symbols.retain(|&name| {
                let in_any_module = || assembled.iter().any(|it| visibility(it, name) == Some(Visibility::Public));
                visibility(&assembled[index], name).is_some() || *is_public.entry(name).or_insert_with(in_any_module)
            });
            if !symbols.is_empty() {
                assembled[index] = assemble(file, &symbols);
            }
        }

        let parts = assembled.into_iter().map(|(module, outline, messages)| {
            diagnostics.append(messages);
            (module, outline)
        });
        LinkSet::new(parts, sources)
    }

    fn link<'s>(
        &'s self,
        mut set: LinkSet<'s>,
        job: &'s Job,
        product: &mut Product,
        diagnostics: &mut Diagnostics<'s>,
    ) -> Result<()> {
        let sources = diagnostics.sources();
        let plan = set.plan(Address(self.base_address.into()));
        let plan = self.remove_unused(plan, &set, &mut product.report, diagnostics)?;
        let (plan, paging) = self.split_overlays(plan, &mut set, job, diagnostics)?;
        let (plan, layout) = short_literals::settle(plan, &set)?;

        // Every address is fixed from here on.
        layout.report(&set.modules, diagnostics);
        let fits = match &paging {
            Some(paging) => paging.check(&set, &layout, diagnostics),
            None => diagnostics.report(check::memory(&plan, &layout, &set.modules)).is_some(),
        };
        let disk_files =
            paging.as_ref().filter(|_| fits).map(|it| it.seal(&plan, &layout, &mut set, sources)).transpose()?;
        let patched = if fits {
            set.linker().patch(&layout, diagnostics)
        } else {
            check::patch_anyway(&set, &layout, diagnostics)
        };
        product.trace = job.is_traced.then(|| set.linker().trace(&plan, &layout, &patched, MEMORY_WORDS));
        if diagnostics.has_errors() {
            return Ok(());
        }

        let parts = paging.map_or_else(|| vec![plan.as_slice()], |paging| paging.parts(&plan));
        if let Some(report) = self.report {
            let linked = Linked { parts: &parts, layout: &layout, patched: &patched };
            product.report.extend(Reporter::new(&set, sources, Some(linked)).print(report));
        } else {
            let symbols = if job.symbol_file.is_some() { symbols(&set, &layout, sources) } else { Vec::new() };
            let program = Program { unit: Unit::Word, segments: patched.segments(parts[0], &layout)?, symbols };
            product.companions = disk_files.unwrap_or_default();
            (product.image, product.program) = (Some(image(&program, job)), Some(program));
        }
        Ok(())
    }

    fn remove_unused(
        &self,
        plan: Plan,
        set: &LinkSet,
        report: &mut Vec<u8>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Plan> {
        if !self.removes_unused {
            return Ok(plan);
        }
        let loader = (!matches!(self.loader, Loader::None)).then(|| ModuleId::new(0));
        let fault_handler = self.overlays.as_ref().and_then(|settings| overlay::fault_handler(set, settings));
        let roots = gc::Roots { loader, names: &self.kept, fault_handler: fault_handler.map(|(_, at)| at) };
        gc::remove_unused(plan, set, &roots, self.prints_removed.then_some(report), diagnostics)
    }

    fn split_overlays<'s>(
        &'s self,
        plan: Plan,
        set: &mut LinkSet<'s>,
        job: &'s Job,
        diagnostics: &mut Diagnostics<'s>,
    ) -> Result<(Plan, Option<Paging<'s>>)> {
        let Some(settings) = &self.overlays else { return Ok((plan, None)) };
        let assembler = Assembler::new(self, job, &[], diagnostics.sources());
        overlay::split(plan, set, settings, assembler, diagnostics).map(|(plan, paging)| (plan, Some(paging)))
    }
}

fn image(program: &Program, job: &Job) -> Vec<u8> {
    let mut image = program.concatenated();
    if *job.format == RAW_LOW_FIRST {
        image.chunks_exact_mut(2).for_each(<[u8]>::reverse);
    }
    image
}

fn symbols(set: &LinkSet, layout: &Layout, sources: &Sources) -> Vec<ProgramSymbol> {
    let (mut symbols, mut evaluator) = (Vec::new(), set.linker().evaluator());
    for (module, mut names) in set.full_names(sources).into_iter_enumerated() {
        for label in &set.outlines[module].labels {
            let value = layout.value_of(&mut evaluator, SymbolRef { module, symbol: label.symbol }).ok();
            symbols.extend(names.remove(&label.symbol).zip(value).map(|(name, value)| ProgramSymbol { name, value }));
        }
    }
    symbols
}
