//! From modules to a program.

use std::path::PathBuf;

use super::assembler::Assembler;
use super::link_set::LinkSet;
use super::outline::{Grain, Outline};
use super::overlay::Paging;
use super::report::{Linked, Reporter};
use super::{Dcpu16, Loader, MEMORY_WORDS, RAW_LOW_FIRST, bind, check, gc, overlay, short_literals};
use crate::link::{Layout, Plan, Program, ProgramSymbol};
use crate::machine::{Job, Machine, Product, Vocabulary};
use crate::object::{Address, Module, ModuleId, SymbolRef, Unit, Visibility};
use crate::source::{Diagnostic, Diagnostics, FileId, Result, Sources};
use crate::syntax::NameKey;

struct Arrangement<'s> {
    plan: Plan,
    layout: Layout,
    paging: Option<Paging<'s>>,
}

impl Arrangement<'_> {
    /// What does not fit in memory, or on the disk.
    fn misfits(&self, set: &LinkSet) -> Vec<Diagnostic> {
        match &self.paging {
            Some(paging) => paging.misfits(set, &self.layout),
            None => Vec::from_iter(check::memory(&self.plan, &self.layout, &set.modules).err()),
        }
    }
}

impl Machine for Dcpu16 {
    fn build<'s>(&'s self, job: &'s Job, _: &'s Sources, diagnostics: &mut Diagnostics<'s>) -> Product {
        let Some(files) = self.read(&job.inputs, diagnostics) else { return Product::default() };
        let is_plain = !(self.removes_unused || self.overlays.is_some() || self.report.is_some() || job.is_traced);
        let quick = is_plain.then(|| self.build_at(Grain::Runs, &files, job, diagnostics)).flatten();
        quick.or_else(|| self.build_at(Grain::Statements, &files, job, diagnostics)).unwrap_or_default()
    }

    fn vocabulary(&self) -> Vocabulary {
        super::vocabulary::vocabulary()
    }
}

impl Dcpu16 {
    /// Gives nothing if runs do not fit in memory, since they cannot say which statement is the first too many.
    fn build_at<'s>(
        &'s self,
        grain: Grain,
        files: &[FileId],
        job: &'s Job,
        diagnostics: &mut Diagnostics<'s>,
    ) -> Option<Product> {
        let (mut set, mut product) = (self.assemble_all(files, job, grain, diagnostics), Product::default());
        let sources = diagnostics.sources();
        // After a fatal error the link serves only the trace: what seems wrong from here on may not be.
        let diagnostics = match diagnostics.has_fatal_error() {
            true if job.is_traced => &mut diagnostics.fork(),
            true => return Some(product),
            false => diagnostics,
        };
        if let Some(report) = self.report.filter(|report| report.only_parses()) {
            // Binding gives names their full forms. Its faults are not these reports' concern.
            bind::bind(&mut set.modules, &set.outlines, self.is_relaxed, &mut Diagnostics::new(sources));
            return Some(Product { report: Reporter::new(&set, sources, None).print(report), ..product });
        }
        job.progress.start("link");
        bind::bind(&mut set.modules, &set.outlines, self.is_relaxed, diagnostics);
        bind::check_uses(&set.modules, &set.outlines, diagnostics);

        let arranged = self.arrange(&mut set, job, &mut product.report, diagnostics);
        let Some(arranged) = diagnostics.report(arranged) else { return Some(product) };
        // Every address is fixed from here on.
        let misfits = arranged.misfits(&set);
        if grain == Grain::Runs && !misfits.is_empty() {
            return None;
        }
        let finished = self.finish(set, arranged, misfits, job, &mut product, diagnostics);
        diagnostics.report(finished);
        Some(product)
    }

    /// In link order.
    fn read(&self, inputs: &[PathBuf], diagnostics: &mut Diagnostics) -> Option<Vec<FileId>> {
        let sources = diagnostics.sources();
        let overlaid = self.overlays.iter().flat_map(|settings| settings.overlays.iter().flatten());
        let modules = inputs.iter().chain(overlaid).map(|path| sources.read_input(path));
        let files: Vec<_> =
            self.loader.read(sources).into_iter().chain(modules).map(|it| diagnostics.report(it)).collect();
        files.into_iter().collect()
    }

    fn assemble_all<'s>(
        &'s self,
        files: &[FileId],
        job: &'s Job,
        grain: Grain,
        diagnostics: &mut Diagnostics<'s>,
    ) -> LinkSet<'s> {
        let sources = diagnostics.sources();
        let assemble = |file, symbols: &[_]| {
            Assembler::new(self, job, grain, symbols, diagnostics.fork()).with_defines(&job.defines).assemble(file)
        };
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

    /// Decides what goes where.
    fn arrange<'s>(
        &'s self,
        set: &mut LinkSet<'s>,
        job: &'s Job,
        report: &mut Vec<u8>,
        diagnostics: &mut Diagnostics<'s>,
    ) -> Result<Arrangement<'s>> {
        let plan = set.plan(Address(self.base_address.into()));
        let plan = self.remove_unused(plan, set, report, diagnostics)?;
        let (plan, paging) = self.split_overlays(plan, set, job, diagnostics)?;
        let (plan, layout) = short_literals::settle(plan, set)?;
        layout.report(&set.modules, diagnostics);
        Ok(Arrangement { plan, layout, paging })
    }

    fn finish(
        &self,
        mut set: LinkSet,
        Arrangement { plan, layout, paging }: Arrangement,
        misfits: Vec<Diagnostic>,
        job: &Job,
        product: &mut Product,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let (sources, fits) = (diagnostics.sources(), misfits.is_empty());
        misfits.into_iter().for_each(|error| diagnostics.push(error));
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
            let program =
                Program { unit: Unit::Word, segments: patched.segments(parts[0], &layout)?, entry: None, symbols };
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
        let assembler = Assembler::new(self, job, Grain::Statements, &[], diagnostics.fork());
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
