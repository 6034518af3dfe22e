//! The driver: from the inputs to a program.

mod arrange;
mod bind;
mod close;
mod faults;
mod full_names;
mod gc;
mod hints;
mod inputs;
mod link_set;
mod loader;
mod mentions;
mod overlay;
mod relax;
mod report;
mod sequence;

use self::arrange::{Arrangement, arrange};
use self::faults::jumps::{self, Landings};
use self::link_set::LinkSet;
pub use self::loader::Loader;
pub use self::overlay::Settings as OverlaySettings;
pub use self::report::Report;
use super::asm::Grain;
use super::{Dcpu16, checks};
use crate::link::link_if_sound;
use crate::program::{Artifact, Linked};
use crate::source::{Diagnostics, FileId};
use crate::target::Job;

pub fn build<'s>(settings: &'s Dcpu16, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
    let linked = assemble_and_link(settings, job, diagnostics);
    if diagnostics.has_errors() {
        hints::add_to_errors(settings.dialect, diagnostics);
        let wants_trial = !linked.has_reached_areas() && hints::wants_trial(settings.dialect, diagnostics);
        if wants_trial && builds_as_community(settings, job, diagnostics) {
            hints::recommend_community(diagnostics);
        }
    }
    linked
}

/// The program and the messages of that build are dropped.
fn builds_as_community(settings: &Dcpu16, job: &Job, diagnostics: &Diagnostics) -> bool {
    let community = settings.clone().into_community();
    let dropped = &mut diagnostics.fork();
    assemble_and_link(&community, job, dropped);
    !dropped.has_errors()
}

fn assemble_and_link<'s>(settings: &'s Dcpu16, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
    let Some(files) = inputs::read(settings, job, diagnostics) else { return Linked::default() };
    let needs_statements =
        settings.removes_unused || settings.overlays.is_some() || settings.report.is_some() || job.wanted.debug_info;
    // A plain build is first tried with runs of statements, which saves a quarter of its instructions.
    let grain = if needs_statements { Grain::Statements } else { Grain::Runs };
    Driver { settings, job, files: &files, grain }.build(diagnostics)
}

#[derive(Clone, Copy)]
struct Driver<'a, 's> {
    settings: &'s Dcpu16,
    job: &'s Job,
    /// In link order.
    files: &'a [FileId],
    grain: Grain,
}

impl<'s> Driver<'_, 's> {
    fn build(self, diagnostics: &mut Diagnostics<'s>) -> Linked {
        let set = inputs::assemble(self.files, self.grain, self.settings, self.job, diagnostics);
        // Runs cannot say where a relative jump lands.
        if self.grain == Grain::Runs && checks_jumps(&set, diagnostics) {
            return self.build_again_by_statements(diagnostics);
        }
        if let Some(report) = self.settings.report
            && report.only_parses()
            && !diagnostics.has_fatal_error()
        {
            return self.report_without_linking(report, set, diagnostics);
        }
        link_if_sound(self.job.wanted, diagnostics, |diagnostics| self.link(set, diagnostics))
    }

    fn link(self, mut set: LinkSet<'s>, diagnostics: &mut Diagnostics<'s>) -> Linked {
        let Self { settings, job, .. } = self;
        // A statement that failed has no words, so the addresses after it prove nothing.
        let has_every_statement = !diagnostics.has_unnamed_errors();
        let checks_jumps = checks_jumps(&set, diagnostics);

        bind::bind(&mut set, settings.is_relaxed, diagnostics);
        faults::labels::refuse_negated(&set, diagnostics);
        self.check_labels(&set, diagnostics);
        if let Loader::Naive = settings.loader {
            faults::labels::check_main(&mut set, settings.dialect, diagnostics);
        }

        let arranged = arrange(&mut set, settings, job, diagnostics);
        let Some(arranged) = diagnostics.report(arranged) else { return Linked::default() };
        // Every address is fixed from here on. Runs cannot say which statement is the first too many for memory.
        if self.grain == Grain::Runs && !arranged.misfits.is_empty() {
            return self.build_again_by_statements(diagnostics);
        }

        if checks_jumps {
            self.check_jumps(&set, &arranged, diagnostics);
        }
        if has_every_statement && !job.format.follows_origins() && settings.overlays.is_none() && set.has_origin() {
            let Arrangement { plan, layout, .. } = &arranged;
            faults::origins::check(&set, plan, layout, settings, &job.memory_map.areas, diagnostics);
        }
        faults::assertions::check(&set, &arranged.layout, arranged.whole.as_ref(), diagnostics);
        close::close(set, arranged, settings.report, job, diagnostics)
    }

    /// The messages so far come again, and the list keeps each only once.
    fn build_again_by_statements(self, diagnostics: &mut Diagnostics<'s>) -> Linked {
        Self { grain: Grain::Statements, ..self }.build(diagnostics)
    }

    fn report_without_linking(self, report: Report, mut set: LinkSet<'s>, diagnostics: &mut Diagnostics<'s>) -> Linked {
        // Binding gives names their full forms. Its faults are not the concern of these reports.
        bind::bind(&mut set, self.settings.is_relaxed, &mut diagnostics.fork());
        self.check_labels(&set, diagnostics);
        let text = report.print(&set, None, diagnostics.sources());
        Linked { artifact: Some(Artifact::Report(text)), ..Linked::default() }
    }

    fn check_labels(self, set: &LinkSet, diagnostics: &mut Diagnostics) {
        let handler = self.settings.overlays.as_ref().and_then(|overlays| overlay::fault_handler(set, overlays));
        faults::labels::check(set, handler.map(|handler| handler.label), self.settings.dialect, diagnostics);
    }

    fn check_jumps(self, set: &LinkSet, arranged: &Arrangement, diagnostics: &mut Diagnostics) {
        let Some(others) = self.landings_with_other_literals(diagnostics) else { return };
        let sequence = set.sequence();
        let landings = jumps::landings(&sequence, &arranged.plan, &arranged.layout);
        jumps::compare(&sequence, &landings, &others, self.settings, diagnostics);
    }

    /// Where the relative jumps land with `--short-literals` the other way. The messages of that build are dropped.
    fn landings_with_other_literals(self, diagnostics: &Diagnostics) -> Option<Landings> {
        let other =
            Dcpu16 { has_short_literals: !self.settings.has_short_literals, report: None, ..self.settings.clone() };
        let dropped = &mut diagnostics.fork();
        let mut set = inputs::assemble(self.files, Grain::Statements, &other, self.job, dropped);
        bind::bind(&mut set, other.is_relaxed, dropped);
        let Arrangement { plan, layout, .. } = arrange(&mut set, &other, self.job, dropped).ok()?;
        Some(jumps::landings(&set.sequence(), &plan, &layout))
    }
}

/// Whether the program has relative jumps, and their landings can be trusted and are wanted.
fn checks_jumps(set: &LinkSet, diagnostics: &Diagnostics) -> bool {
    !diagnostics.has_unnamed_errors()
        && diagnostics.wants(&checks::LONG_RELATIVE_JUMP)
        && set.outlines.iter().any(|outline| outline.has_relative_jump)
}
