//! From modules to a program.

use std::path::PathBuf;

use super::assembler::Assembler;
use super::faults::{self, jumps::Landings};
use super::link_set::LinkSet;
use super::namesakes::{self, Namesakes};
use super::outline::Grain;
use super::overlay::Paging;
use super::report::{self, Reporter};
use super::{Dcpu16, Loader, MEMORY_WORDS, TARGET, bind, checks, gc, overlay, short_literals};
use crate::host::{Phase, STANDARD_OUTPUT};
use crate::link::{Closing, Layout, Plan, Wanted};
use crate::object::{Address, FragmentRef, ModuleId, SymbolRef};
use crate::program::{Artifact, Linked, Output, ProgramSymbol};
use crate::source::{Diagnostic, Diagnostics, FileId, Result, Sources};
use crate::target::{Job, Machine, Vocabulary};

struct Arrangement<'s> {
    plan: Plan,
    layout: Layout,
    /// Under `--gc`, the layout with nothing removed.
    whole: Option<Layout>,
    paging: Option<Paging<'s>>,
}

impl Arrangement<'_> {
    /// What does not fit in memory, or on the disk.
    fn misfits(&self, set: &LinkSet) -> Vec<Diagnostic> {
        match &self.paging {
            Some(paging) => paging.misfits(set, &self.layout),
            None => Vec::from_iter(faults::layout::memory(&self.plan, &self.layout, &set.modules).err()),
        }
    }
}

impl Machine for Dcpu16 {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        let Some(files) = self.read(&job.inputs, diagnostics) else { return Linked::default() };
        let is_plain =
            !(self.removes_unused || self.overlays.is_some() || self.report.is_some() || job.wanted.debug_info);
        let quick = is_plain.then(|| self.build_at(Grain::Runs, &files, job, diagnostics)).flatten();
        quick.or_else(|| self.build_at(Grain::Statements, &files, job, diagnostics)).unwrap_or_default()
    }

    fn vocabulary(&self) -> Vocabulary {
        super::vocabulary::vocabulary()
    }
}

impl Dcpu16 {
    /// Gives nothing if runs are too coarse: they cannot say where a relative jump lands, nor which statement is the
    /// first too many for memory.
    fn build_at<'s>(
        &'s self,
        grain: Grain,
        files: &[FileId],
        job: &'s Job,
        diagnostics: &mut Diagnostics<'s>,
    ) -> Option<Linked> {
        let mut set = self.assemble_all(files, job, grain, diagnostics);
        let sources = diagnostics.sources();
        // A statement that failed has no words, so the addresses after it prove nothing.
        let has_every_statement = !diagnostics.has_unnamed_errors();
        let checks_jumps = has_every_statement
            && diagnostics.wants(&checks::LONG_RELATIVE_JUMP)
            && set.outlines.iter().any(|outline| outline.has_relative_jump);
        if grain == Grain::Runs && checks_jumps {
            return None;
        }
        // After a fatal error the link serves only the debug information: what seems wrong from here on may not be.
        let diagnostics = match diagnostics.has_fatal_error() {
            true if job.wanted.debug_info => &mut diagnostics.fork(),
            true => return Some(Linked::default()),
            false => diagnostics,
        };
        if let Some(report) = self.report.filter(|report| report.only_parses()) {
            // Binding gives names their full forms. Its faults are not these reports' concern.
            bind::bind(&mut set.modules, &set.outlines, self.is_relaxed, &mut Diagnostics::new(sources));
            self.check_labels(&set, diagnostics);
            let artifact = Some(Artifact::Report(Reporter::new(&set, sources, None).print(report)));
            return Some(Linked { artifact, ..Linked::default() });
        }
        diagnostics.sources().host().progress.start(Phase::Link);
        bind::bind(&mut set.modules, &set.outlines, self.is_relaxed, diagnostics);
        bind::refuse_negated_labels(&set.modules, &set.outlines, diagnostics);
        self.check_labels(&set, diagnostics);
        if let Loader::Naive = self.loader {
            faults::labels::check_main(&mut set, diagnostics);
        }

        let mut removed = Vec::new();
        let arranged = self.arrange(&mut set, job, &mut removed, diagnostics);
        let Some(arranged) = diagnostics.report(arranged) else { return Some(Linked::default()) };
        // Every address is fixed from here on.
        let misfits = arranged.misfits(&set);
        if grain == Grain::Runs && !misfits.is_empty() {
            return None;
        }
        if checks_jumps && let Some(others) = self.landings_with_other_literals(files, job, diagnostics.fork()) {
            let sequence = set.sequence();
            let landings = faults::jumps::landings(&sequence, &arranged.plan, &arranged.layout);
            faults::jumps::compare(&sequence, &landings, &others, self.has_short_literals, diagnostics);
        }
        if has_every_statement && !job.format.is_records() && self.overlays.is_none() && set.has_origin() {
            faults::origins::check(&set, &arranged.plan, &arranged.layout, self.loader_module(), diagnostics);
        }
        faults::assertions::check(&set, &arranged.layout, arranged.whole.as_ref(), diagnostics);
        let finished = self.finish(set, arranged, misfits, job, diagnostics);
        let mut linked = diagnostics.report(finished).unwrap_or_default();
        linked.reports.extend((!removed.is_empty()).then(|| Output::new(STANDARD_OUTPUT, removed)));
        Some(linked)
    }

    fn loader_module(&self) -> Option<ModuleId> {
        (!matches!(self.loader, Loader::None)).then(|| ModuleId::new(0))
    }

    fn fault_handler(&self, set: &LinkSet) -> Option<(SymbolRef, FragmentRef)> {
        overlay::fault_handler(set, self.overlays.as_ref()?)
    }

    fn check_labels(&self, set: &LinkSet, diagnostics: &mut Diagnostics) {
        faults::labels::check(set, self.fault_handler(set).map(|(label, _)| label), diagnostics);
    }

    /// Where the relative jumps land with `--short-literals` the other way. That build's messages are dropped.
    fn landings_with_other_literals(&self, files: &[FileId], job: &Job, dropped: Diagnostics) -> Option<Landings> {
        let other = Self { has_short_literals: !self.has_short_literals, report: None, ..self.clone() };
        let mut dropped = dropped;
        let mut set = other.assemble_all(files, job, Grain::Statements, &mut dropped);
        bind::bind(&mut set.modules, &set.outlines, other.is_relaxed, &mut dropped);
        let Arrangement { plan, layout, .. } = other.arrange(&mut set, job, &mut Vec::new(), &mut dropped).ok()?;
        Some(faults::jumps::landings(&set.sequence(), &plan, &layout))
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
        let assemble = |file, namesakes| {
            Assembler::new(self, job, grain, namesakes, diagnostics.fork()).with_defines(&job.defines).assemble(file)
        };
        let mut assembled: Vec<_> = files.iter().map(|&file| assemble(file, Namesakes::default())).collect();

        let first_readings: Vec<_> = assembled.iter().map(|(module, outline, _)| (module, outline)).collect();
        for (index, namesakes) in namesakes::find(&first_readings).into_iter().enumerate() {
            if !namesakes.is_empty() {
                assembled[index] = assemble(files[index], namesakes);
            }
        }

        let parts = assembled.into_iter().map(|(module, outline, messages)| {
            diagnostics.append(messages);
            (module, outline)
        });
        LinkSet::new(parts, self.has_short_literals, sources)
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
        let (plan, whole) = self.remove_unused(plan, set, report, diagnostics)?;
        let (plan, paging) = self.split_overlays(plan, set, job, diagnostics)?;
        let (plan, layout) = short_literals::settle(plan, set)?;
        layout.report(&set.modules, diagnostics);
        Ok(Arrangement { plan, layout, whole, paging })
    }

    fn finish(
        &self,
        mut set: LinkSet,
        Arrangement { plan, layout, paging, .. }: Arrangement,
        misfits: Vec<Diagnostic>,
        job: &Job,
        diagnostics: &mut Diagnostics,
    ) -> Result<Linked> {
        let sources = diagnostics.sources();
        let fits = misfits.is_empty();
        misfits.into_iter().for_each(|error| diagnostics.push(error));
        let disk_files =
            paging.as_ref().filter(|_| fits).map(|it| it.seal(&plan, &layout, &mut set, sources)).transpose()?;
        let patched = if fits {
            set.linker().patch(&layout, diagnostics)
        } else {
            faults::layout::patch_anyway(&set, &layout, diagnostics)
        };
        set.linker().check_comparisons(&layout, diagnostics);
        let parts = paging.map_or_else(|| vec![plan.as_slice()], |paging| paging.parts(&plan));
        let closing = Closing {
            cpu: TARGET.name,
            memory: MEMORY_WORDS,
            plan: &plan,
            loaded: parts[0],
            layout: &layout,
            patched: &patched,
            // The labels get their full names below.
            wanted: Wanted { symbols: false, ..job.wanted },
        };
        let (disk, overlay_map) = disk_files.unzip();
        let mut linked = set.linker().close(closing, diagnostics).into_linked(|mut program| {
            if let Some(report) = self.report {
                let placed = report::Linked { parts: &parts, layout: &layout, patched: &patched };
                return Some(Artifact::Report(Reporter::new(&set, sources, Some(placed)).print(report)));
            }
            if job.wanted.symbols {
                program.symbols = symbols(&set, &layout, sources);
            }
            program.disks.extend(disk);
            Some(Artifact::Program(program))
        });
        linked.reports.extend(overlay_map.flatten().filter(|_| self.report.is_none()));
        Ok(linked)
    }

    fn remove_unused(
        &self,
        plan: Plan,
        set: &LinkSet,
        report: &mut Vec<u8>,
        diagnostics: &mut Diagnostics,
    ) -> Result<(Plan, Option<Layout>)> {
        if !self.removes_unused {
            return Ok((plan, None));
        }
        let fault_handler = self.fault_handler(set).map(|(_, at)| at);
        let roots = gc::Roots { loader: self.loader_module(), names: &self.kept, fault_handler };
        let (plan, whole) = gc::remove_unused(plan, set, &roots, self.prints_removed.then_some(report), diagnostics)?;
        Ok((plan, Some(whole)))
    }

    fn split_overlays<'s>(
        &'s self,
        plan: Plan,
        set: &mut LinkSet<'s>,
        job: &'s Job,
        diagnostics: &mut Diagnostics<'s>,
    ) -> Result<(Plan, Option<Paging<'s>>)> {
        let Some(settings) = &self.overlays else { return Ok((plan, None)) };
        let assembler = Assembler::new(self, job, Grain::Statements, Namesakes::default(), diagnostics.fork());
        overlay::split(plan, set, settings, assembler, diagnostics).map(|(plan, paging)| (plan, Some(paging)))
    }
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
