//! What goes where. The plan starts with every statement, and each pass makes the next plan of it.

use super::link_set::LinkSet;
use super::overlay::{self, Paging};
use super::{faults, gc, inputs, relax};
use crate::link::{Layout, Plan};
use crate::machines::dcpu16::Dcpu16;
use crate::machines::dcpu16::asm::Grain;
use crate::object::Address;
use crate::source::{Diagnostic, Diagnostics, Result};
use crate::target::Job;

pub struct Arrangement<'s> {
    pub plan: Plan,
    pub layout: Layout,
    /// Under `--gc`, the layout with nothing removed.
    pub whole: Option<Layout>,
    /// What `--print-gc` prints.
    pub removed: Vec<u8>,
    pub paging: Option<Paging<'s>>,
    /// The errors for what does not fit in memory, or on the disk. They are not reported yet.
    pub misfits: Vec<Diagnostic>,
}

pub fn arrange<'s>(
    set: &mut LinkSet<'s>,
    settings: &'s Dcpu16,
    job: &'s Job,
    diagnostics: &mut Diagnostics<'s>,
) -> Result<Arrangement<'s>> {
    let mut plan = set.plan(Address(settings.base_address.into()));

    let mut whole = None;
    let mut removed = Vec::new();
    if settings.removes_unused {
        let report = settings.prints_removed.then_some(&mut removed);
        whole = Some(gc::remove_unused(&mut plan, set, &roots(set, settings), report, diagnostics)?);
    }

    let mut paging = None;
    if let Some(overlays) = &settings.overlays {
        let options = inputs::assembler_options(Grain::Statements, settings, job);
        paging = Some(overlay::split(&mut plan, set, overlays, options, job, diagnostics)?);
    }

    let layout = relax::relax(&mut plan, set)?;
    layout.report(&set.modules, diagnostics);
    let misfits = match &paging {
        Some(paging) => paging.misfits(set, &layout),
        None => Vec::from_iter(faults::layout::memory(&plan, &layout, &set.modules).err()),
    };
    Ok(Arrangement { plan, layout, whole, removed, paging, misfits })
}

fn roots<'a>(set: &LinkSet, settings: &'a Dcpu16) -> gc::Roots<'a> {
    let handler = settings.overlays.as_ref().and_then(|overlays| overlay::fault_handler(set, overlays));
    gc::Roots {
        loader: settings.loader.module(),
        names: &settings.kept,
        fault_handler: handler.map(|handler| handler.at),
    }
}
