//! All the runs of a test, on several threads.
//!
//! The runs are cut into batches by their count alone. Each batch stops at its first failure, and the batches are read in
//! order up to the first that has failed. So no verdict, warning or coverage depends on the number of threads.

use std::fmt;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashSet;

use super::file::WrittenTest;
use super::sandbox::Sandbox;
use super::scratch::Changes;
use super::test::Test;
use super::trial::{Case, Stage, Trial};
use crate::run::calendar::Clock;
use crate::run::debug::{Debugger, Start, Workplace};
use crate::run::fence::Fence;
use crate::run::report::Coverage;
use crate::run::session::start_watching;
use crate::run::subject::{Plan, Subject};
use crate::source::{Diagnostic, Diagnostics, Levels, Result, Severity, Sources, quoted};
use crate::target::system::{Calendar, Counts, Origin, System};

const BATCHES: u64 = 16;
/// Each batch copies the system's memory, so it should have some work to do.
const FEWEST_RUNS_TO_SHARE: u64 = 256;

/// Runs the tests of one program.
pub struct Runner<'a> {
    subject: &'a Subject,
    sources: &'a Sources,
    levels: &'a Levels,
    threads: Option<NonZero<usize>>,
    pub seed: u64,
    /// The counts of all runs so far.
    counts: Vec<(u32, Counts)>,
    /// Each check and cell that has had its warning.
    warned: HashSet<(&'static str, u32)>,
    /// As it is loaded.
    loaded: Box<dyn System>,
}

pub struct Verdict {
    pub name: String,
    /// Nothing if the test has failed.
    pub cycles: Option<Tally>,
    /// Errors and warnings.
    pub messages: Vec<Diagnostic>,
}

/// The cycles of several runs.
#[derive(Clone, Copy)]
pub struct Tally {
    runs: u64,
    least: u64,
    most: u64,
    sum: u128,
}

/// A program after a test's setup.
struct SetUp<'a> {
    stage: Stage<'a>,
    system: Box<dyn System>,
    world: Sandbox<'a>,
    findings: Batch,
}

/// What some consecutive runs have found.
struct Batch {
    tally: Tally,
    failed_run: Option<u64>,
    errors: Vec<Diagnostic>,
    /// With their checks and cells.
    warnings: Vec<((&'static str, u32), Diagnostic)>,
    counts: Vec<(u32, Counts)>,
}

impl<'a> Runner<'a> {
    pub fn new(subject: &'a Subject, plan: &'a Plan, diagnostics: &mut Diagnostics<'a>) -> Result<Self> {
        Ok(Self {
            subject,
            sources: diagnostics.sources(),
            levels: &plan.request.levels,
            threads: plan.request.job.threads,
            seed: 0,
            counts: Vec::new(),
            warned: HashSet::default(),
            loaded: subject.boot(&[], false, diagnostics)?,
        })
    }

    pub fn resolve(&self, written: &WrittenTest) -> Result<Test> {
        Test::resolve(written, self.subject, &*self.loaded)
    }

    pub fn run(&mut self, test: &Test) -> Verdict {
        let batches = self.batches_of(test).unwrap_or_else(|error| vec![Batch::failed(in_test(error, test, ""))]);
        let mut verdict = Verdict { name: test.name.clone(), cycles: None, messages: Vec::new() };
        let mut tally = Tally::EMPTY;
        for batch in batches {
            self.counts.extend(batch.counts);
            let new_warnings = batch.warnings.into_iter().filter(|(key, _)| self.warned.insert(*key));
            verdict.messages.extend(new_warnings.map(|(_, warning)| warning));
            if !batch.errors.is_empty() {
                verdict.messages.extend(batch.errors);
                return verdict;
            }
            tally.merge(batch.tally);
        }
        Verdict { cycles: Some(tally), ..verdict }
    }

    pub fn add_coverage_to(&self, coverage: &mut Coverage) {
        coverage.add(&self.counts, &self.subject.map, &*self.loaded, self.sources);
    }

    fn sandbox<'t>(&self) -> Sandbox<'t>
    where
        'a: 't,
    {
        Sandbox::new(Fence::new(
            self.subject.settings.dir.as_deref(),
            self.sources.project_folder().path(),
            self.sources,
        ))
    }

    /// Gives a debugger the first combination that fails, or else the first of all.
    pub fn debug(&self, test: &'a Test, plan: &'a Plan) -> Result<Debugger<'a>, Vec<Diagnostic>> {
        let batches = self.batches_of(test).map_err(|error| vec![error])?;
        let run = batches.iter().find_map(|batch| batch.failed_run).unwrap_or(0);
        let SetUp { stage, mut system, world, findings } = self.set_up(test).map_err(|error| vec![error])?;
        if !findings.errors.is_empty() {
            return Err(findings.errors);
        }
        let mut trial = Trial::default();
        stage.set_values(run, &mut trial, &mut *system).map_err(|error| vec![error])?;
        let before = system.duplicate();
        stage.enter(&trial, &mut *system).map_err(|error| vec![error])?;
        start_watching(&mut *system, false);
        let start = Start {
            bounds: stage.bounds(&*system),
            system,
            folder: Workplace::Scratch(world.folder),
            clock: Clock::Real(|| Calendar::at(0, 0)),
            test: Some(Case { stage, trial, before }),
        };
        Ok(Debugger::new(start, plan, self.subject, self.sources))
    }

    fn set_up<'t>(&self, test: &'t Test) -> Result<SetUp<'t>>
    where
        'a: 't,
    {
        let has_frames = test.call.is_none() && self.subject.settings.frames.is_some();
        // Any warning of the loader's has been given once already.
        let mut system = self.subject.boot(&test.arguments, has_frames, &mut Diagnostics::new(self.sources))?;
        let mut stage = Stage::new(test, self.subject, self.seed, &mut *system)?;
        let mut world = self.sandbox();
        start_watching(&mut *system, false);
        let outcome = stage.set_up(&mut *system, &mut world);
        let mut findings = Batch::EMPTY;
        self.take_findings(&stage, &mut *system, "", &mut findings);
        findings.errors.extend(outcome.err().map(|error| in_test(error, test, "")));
        findings.take_counts(&mut *system);
        Ok(SetUp { stage, system, world, findings })
    }

    /// The first is that of the setup.
    fn batches_of(&self, test: &Test) -> Result<Vec<Batch>> {
        let SetUp { stage, system, world, findings: setup } = self.set_up(test)?;
        if !setup.errors.is_empty() {
            return Ok(vec![setup]);
        }

        let runs = test.combinations.count();
        let count = if runs < FEWEST_RUNS_TO_SHARE { 1 } else { BATCHES };
        let first_of = |batch: u64| (u128::from(runs) * u128::from(batch) / u128::from(count)) as u64;
        let first_failure = AtomicU64::new(u64::MAX);
        let changes = world.folder.changes;
        let origin = Origin::new(&*system);
        let batches = self.sources.host().map_in_parallel(self.threads, count as usize, |batch| {
            let runs = first_of(batch as u64)..first_of(batch as u64 + 1);
            self.run_batch(runs, &stage, &origin, &changes, &first_failure)
        });
        Ok(std::iter::once(setup).chain(batches).collect())
    }

    /// `origin` and `changes` are the system and the folder after the setup.
    fn run_batch(
        &self,
        runs: Range<u64>,
        stage: &Stage,
        origin: &Origin,
        changes: &Changes,
        first_failure: &AtomicU64,
    ) -> Batch {
        let test = stage.test;
        let mut batch = Batch::EMPTY;
        let mut system = origin.system.duplicate();
        start_watching(&mut *system, false);
        let mut world = self.sandbox();
        let mut trial = Trial::default();
        for run in runs.take_while(|&run| run < first_failure.load(Ordering::Relaxed)) {
            origin.rewind(&mut *system);
            world.start(&test.input, changes);
            let prepared = stage.prepare(run, &mut trial, &mut *system).map_err(|error| vec![error]);
            let outcome = prepared.and_then(|()| stage.run(&trial, &mut *system, &mut world));
            let has_findings = system.tracker().watch().is_some_and(|watch| !watch.findings.is_empty());
            if has_findings || outcome.is_err() {
                let combination = test.combinations.describe(&trial.variables);
                self.take_findings(stage, &mut *system, &combination, &mut batch);
                let errors = outcome.as_ref().err().into_iter().flatten();
                batch.errors.extend(errors.map(|error| in_test(error.clone(), test, &combination)));
            }
            match outcome {
                Ok(cycles) if batch.errors.is_empty() => batch.tally.merge(Tally::of(cycles)),
                _ => {
                    batch.failed_run = Some(run);
                    first_failure.fetch_min(run, Ordering::Relaxed);
                }
            }
        }
        batch.take_counts(&mut *system);
        batch
    }

    /// Words what the checks have found. One that is denied is an error.
    fn take_findings(&self, stage: &Stage, system: &mut dyn System, combination: &str, batch: &mut Batch) {
        let findings = system.tracker_mut().watch_mut().map(|watch| std::mem::take(&mut watch.findings));
        for finding in findings.unwrap_or_default() {
            let Some(message) = stage.narrator(system).warning(&finding) else { continue };
            let message = in_test(message, stage.test, combination);
            match self.levels.of(finding.check) {
                Some(Severity::Error) => batch.errors.push(message),
                _ => batch.warnings.push(((finding.check.name, finding.at), message)),
            }
        }
    }
}

fn in_test(message: Diagnostic, test: &Test, combination: &str) -> Diagnostic {
    let with = if combination.is_empty() { String::new() } else { format!(", with {combination}") };
    message.note(test.span, format!("in the test {}{with}", quoted(&test.name)))
}

impl Batch {
    const EMPTY: Self =
        Self { tally: Tally::EMPTY, failed_run: None, errors: Vec::new(), warnings: Vec::new(), counts: Vec::new() };

    fn failed(error: Diagnostic) -> Self {
        Self { errors: vec![error], ..Self::EMPTY }
    }

    fn take_counts(&mut self, system: &mut dyn System) {
        self.counts = system.tracker_mut().set_watch(None).map(|watch| watch.counts().to_vec()).unwrap_or_default();
    }
}

impl Tally {
    const EMPTY: Self = Self { runs: 0, least: u64::MAX, most: 0, sum: 0 };

    fn of(cycles: u64) -> Self {
        Self { runs: 1, least: cycles, most: cycles, sum: cycles.into() }
    }

    fn merge(&mut self, other: Self) {
        self.runs += other.runs;
        self.least = self.least.min(other.least);
        self.most = self.most.max(other.most);
        self.sum += other.sum;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { runs, least, most, sum } = *self;
        if runs == 1 {
            return write!(f, "{least} cycles");
        }
        write!(f, "{runs} runs, {least} to {most} cycles, mean {:.1}", sum as f64 / runs as f64)
    }
}
