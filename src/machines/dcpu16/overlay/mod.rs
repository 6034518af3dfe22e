//! Overlays: modules that wait on a floppy disk, and take turns in one window of memory.
//!
//! The source calls them as it would any routine. Each such reference is sent to a resident stub, which enters the
//! pager. The stubs and the pager are one more module, assembled like any other. The plan then puts the resident
//! statements in a row and every overlay at the window, so that one layout, and one settling of short literals,
//! serves them all.

mod describe;
mod edges;
mod files;
mod flags;
mod placement;
mod references;
mod runtime;

use std::ops::Range;

pub use self::describe::describe;
pub use self::flags::{OverlayFlags, OverlayModules, Settings};
use self::placement::{Part, Placement};
use self::references::Stub;
use self::runtime::Runtime;
use super::assembler::Assembler;
use super::link_set::LinkSet;
use crate::link::{Plan, Step};
use crate::object::{FragmentRef, SymbolRef, Visibility};
use crate::source::limits::Limit;
use crate::source::{Diagnostics, Place, Result};
use crate::syntax::NameKey;

/// The label that the pager jumps to when it cannot go on.
const FAULT_HANDLER: &[u8] = b"overlay_fault";

/// More would not fit in memory.
const STUBS: Limit = Limit { max: 0x1_0000 / 4, unit: "entry points of overlays" };

/// How a plan was split.
pub struct Paging<'s> {
    settings: &'s Settings,
    runtime: Runtime,
    stubs: Vec<Stub>,
    /// The steps of the resident part, and then those of each overlay.
    parts: Vec<Range<usize>>,
}

/// Gives a plan with the stubs and the pager, in which each overlay starts at the window.
pub fn split<'s>(
    plan: Plan,
    set: &mut LinkSet<'s>,
    settings: &'s Settings,
    assembler: Assembler<'s>,
    diagnostics: &mut Diagnostics<'s>,
) -> Result<(Plan, Paging<'s>)> {
    let (sequence, handler) = (set.sequence(), fault_handler(set, settings));
    let placement = Placement::new(&sequence, settings);
    placement.refuse_origins(diagnostics);
    edges::check_code(&placement, &plan, diagnostics);
    let straying = edges::check_labels(set, &placement, &plan, diagnostics);
    let (stubs, redirections) = references::find_stubs(&plan, &placement, &straying, diagnostics);
    STUBS.check(stubs.len() as u64, Place::Nowhere)?;
    let groups = placement.group(plan);

    placement::name_sections(set, settings, diagnostics.sources());
    let source = diagnostics.sources().add_text("[pager]", runtime::source(settings, &stubs));
    let (module, outline, _) = assembler.assemble(source);
    let runtime = Runtime::add(module, outline, set, &stubs, handler.map(|(label, _)| label));
    runtime.redirect(&redirections, set);

    let (plan, parts) = runtime.arrange(groups, set);
    Ok((plan, Paging { settings, runtime, stubs, parts }))
}

/// The program's own handler, if it has one that is public and resident.
pub fn fault_handler(set: &LinkSet, settings: &Settings) -> Option<(SymbolRef, FragmentRef)> {
    let (label, at) = set.outlines.iter_enumerated().find_map(|(module, outline)| {
        let id = outline.names.get(NameKey::Global(FAULT_HANDLER))?;
        let symbol = &set.modules[module].symbols[id];
        let location = symbol.value.location().filter(|_| symbol.visibility == Visibility::Public)?;
        Some((SymbolRef { module, symbol: id }, FragmentRef { module, fragment: location.fragment }))
    })?;
    let sequence = set.sequence();
    let part = Placement::new(&sequence, settings).of(sequence.position(at));
    (!matches!(part, Part::Overlay(_))).then_some((label, at))
}

impl Paging<'_> {
    /// The resident part, and then each overlay. Each starts a segment.
    pub fn parts<'p>(&self, plan: &'p [Step]) -> Vec<&'p [Step]> {
        self.parts.iter().map(|steps| &plan[steps.clone()]).collect()
    }
}
