//! From modules to a program.

use index_vec::IndexVec;

use super::assembler::{Assembler, END_SYMBOL};
use super::bind::{self, Outlines, full_names};
use super::outline::{Form, Label, Outline, Statement, TEXT};
use super::report::{Linked, Reporter};
use super::sequence::Sequence;
use super::{Dcpu16, GRAMMAR, Loader, MEMORY_WORDS, RAW_LOW_FIRST, check, gc, short_literals};
use crate::link::{Layout, Linker, Plan, Program, ProgramSymbol, Step};
use crate::machine::{Job, Machine, Product};
use crate::object::{Address, FragmentRef, Module, ModuleId, Shape, SymbolRef, Unit, Value, Visibility};
use crate::source::{ChainId, Diagnostics, FileId, Result, Sources, Span};
use crate::syntax::{NameKey, Token};

impl Machine for Dcpu16 {
    fn build<'s>(&'s self, job: &'s Job, sources: &'s Sources, diagnostics: &mut Diagnostics<'s>) -> Product {
        let files = self.loader.read(sources).into_iter().chain(job.inputs.iter().map(|path| sources.read_input(path)));
        let files: Vec<Option<FileId>> = files.map(|file| diagnostics.report(file)).collect();
        let Some(files) = files.into_iter().collect::<Option<Vec<_>>>() else { return Product::default() };
        let (mut modules, outlines) = self.assemble_all(&files, job, diagnostics);
        if diagnostics.has_fatal_error() {
            return Product::default();
        }
        if let Some(report) = self.report.filter(|report| report.only_parses()) {
            // Binding gives names their full forms. Its faults are not these reports' concern.
            bind::bind(&mut modules, &outlines, self.is_relaxed, &mut Diagnostics::new(sources));
            return Product {
                report: Reporter::new(&modules, &outlines, sources, None).print(report),
                ..Product::default()
            };
        }
        bind::bind(&mut modules, &outlines, self.is_relaxed, diagnostics);
        bind::check_uses(&modules, &outlines, diagnostics);
        let product =
            self.link(Linker { modules: &modules, arithmetic: &GRAMMAR.arithmetic }, &outlines, job, diagnostics);
        diagnostics.report(product).unwrap_or_default()
    }
}

impl Dcpu16 {
    fn assemble_all<'s>(
        &'s self,
        files: &[FileId],
        job: &'s Job,
        diagnostics: &mut Diagnostics<'s>,
    ) -> (IndexVec<ModuleId, Module<'s>>, Outlines<'s>) {
        let sources = diagnostics.sources();
        let assemble =
            |file, symbols: &[_]| Assembler::new(self, job, symbols, Diagnostics::new(sources)).assemble(file);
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
        parts.chain([end_module(sources)]).unzip()
    }

    fn link(&self, linker: Linker, outlines: &Outlines, job: &Job, diagnostics: &mut Diagnostics) -> Result<Product> {
        let (mut plan, mut report) = (self.plan(outlines), Vec::new());
        if self.removes_unused {
            let loader = (!matches!(self.loader, Loader::None)).then(|| ModuleId::new(0));
            let roots = gc::Roots { loader, names: &self.kept, fault_handler: None };
            let report = self.prints_removed.then_some(&mut report);
            plan = gc::remove_unused(plan, &Sequence::new(linker, outlines), &roots, report, diagnostics)?;
        }
        let layout = short_literals::settle(&mut plan, linker, outlines)?;
        layout.report(linker.modules, diagnostics);
        let patched = if diagnostics.report(check::memory(&plan, &layout, linker.modules)).is_some() {
            linker.patch(&layout, diagnostics)
        } else {
            // Each use of a label beyond memory would be one more error.
            let sequence = Sequence::new(linker, outlines);
            check::values(&sequence, sequence.statements.iter(), &layout, diagnostics);
            linker.patch(&layout, &mut Diagnostics::new(diagnostics.sources()))
        };

        let trace = job.is_traced.then(|| linker.trace(&plan, &layout, &patched, MEMORY_WORDS));
        let mut product = Product { trace, report, ..Product::default() };
        let sources = diagnostics.sources();
        if diagnostics.has_errors() {
            return Ok(product);
        } else if let Some(report) = self.report {
            let linked = Linked { layout: &layout, patched: &patched };
            product.report.extend(Reporter::new(linker.modules, outlines, sources, Some(linked)).print(report));
            return Ok(product);
        }
        let symbols = if job.symbol_file.is_some() { symbols(linker, outlines, &layout, sources) } else { Vec::new() };
        let program = Program { unit: Unit::Word, segments: patched.segments(&plan, &layout)?, symbols };
        let mut image = program.concatenated();
        if *job.format == RAW_LOW_FIRST {
            image.chunks_exact_mut(2).for_each(<[u8]>::reverse);
        }
        Ok(Product { program: Some(program), image: Some(image), ..product })
    }

    /// Every statement in order, each in its shortest form.
    fn plan(&self, outlines: &Outlines) -> Plan {
        let mut plan = vec![Step::Segment(Some(Address(self.base_address.into())))];
        for (module, outline) in outlines.iter_enumerated() {
            for &Statement { fragment, form } in &outline.statements {
                let at = FragmentRef { module, fragment };
                match form {
                    Form::Relaxable(_) => {
                        plan.extend([Step::Skip(at), Step::Put(FragmentRef { fragment: fragment + 1, ..at })])
                    }
                    _ => plan.push(Step::Put(at)),
                }
            }
        }
        plan
    }
}

/// The last module, which has no words and defines `_end`.
fn end_module(sources: &Sources) -> (Module<'_>, Outline<'_>) {
    let span = Span::start_of(sources.add_text("[none]", END_SYMBOL), ChainId::ROOT).at(0..END_SYMBOL.len());
    let (mut module, mut outline) = (Module::new(Unit::Word, false), Outline::default());
    let section = module.add_section(TEXT);
    let fragment = module.add_fragment(section, Shape::Fixed, span);
    let symbol = outline.names.intern(&mut module, &Token::name(END_SYMBOL, span));
    module.symbols[symbol].value = Value::At(fragment.into());
    module.symbols[symbol].visibility = Visibility::Public;
    outline.labels.push(Label { symbol, key: NameKey::Global(END_SYMBOL), fragment, span });
    outline.statements.push(Statement { fragment, form: Form::End });
    (module, outline)
}

fn symbols(linker: Linker, outlines: &Outlines, layout: &Layout, sources: &Sources) -> Vec<ProgramSymbol> {
    let (mut symbols, mut evaluator) = (Vec::new(), linker.evaluator());
    for (module, outline) in outlines.iter_enumerated() {
        let mut names = full_names(module, linker.modules, outlines, sources);
        for label in &outline.labels {
            let value = layout.value_of(&mut evaluator, SymbolRef { module, symbol: label.symbol }).ok();
            symbols.extend(names.remove(&label.symbol).zip(value).map(|(name, value)| ProgramSymbol { name, value }));
        }
    }
    symbols
}
