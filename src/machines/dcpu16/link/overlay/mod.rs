//! Overlays: modules that wait on a floppy disk, and take turns in one window of memory.
//!
//! The source calls them as it would any routine. Each such reference is sent to a resident stub, which enters the
//! pager. The stubs and the pager are one more module, assembled like any other. The plan then puts the resident
//! statements in a row and every overlay at the window, so that one layout, and one relaxation, serves them all.

mod edges;
mod geometry;
mod paging;
mod placement;
mod references;
mod runtime;
mod settings;

pub use self::paging::{Paging, Sealed};
use self::placement::{Part, Placement};
use self::runtime::{FAULT_HANDLER, Runtime};
pub use self::settings::Settings;
use super::link_set::LinkSet;
use crate::link::Plan;
use crate::machines::dcpu16::asm::{self, Assembled, Options};
use crate::object::{FragmentRef, SymbolRef, Visibility};
use crate::source::limits::Limit;
use crate::source::{Diagnostics, Place, Result};
use crate::syntax::NameKey;
use crate::target::Job;

/// More would not fit in memory.
const STUBS: Limit = Limit { max: 0x1_0000 / 4, unit: "entry points of overlays" };

/// Adds the stubs and the pager to the plan, and has each overlay start at the window.
pub fn split<'s>(
    plan: &mut Plan,
    set: &mut LinkSet<'s>,
    settings: &'s Settings,
    options: Options<'s>,
    job: &'s Job,
    diagnostics: &mut Diagnostics<'s>,
) -> Result<Paging<'s>> {
    let handler = fault_handler(set, settings);
    let sequence = set.sequence();
    let placement = Placement::new(&sequence, settings);
    placement.refuse_origins(diagnostics);
    edges::check_code(&placement, plan, diagnostics);
    let straying = edges::check_labels(set, &placement, plan, diagnostics);
    let (stubs, redirections) = references::find_stubs(plan, &placement, &straying, diagnostics);
    STUBS.check(stubs.len() as u64, Place::Nowhere)?;
    let groups = placement.group(plan);

    placement::name_sections(set, settings, diagnostics.sources());
    let source = diagnostics.sources().add_text("[pager]", runtime::source(settings, &stubs));
    // The user's constants could clash with the pager's names.
    let options = Options { defines: &[], ..options };
    let Assembled { module, outline, .. } =
        asm::assemble(source, options, asm::Prescan::default(), job, diagnostics.fork());
    let runtime = Runtime::add(module, outline, set, &stubs, handler.map(|handler| handler.label));
    runtime.redirect(&redirections, set);

    let (arranged, parts) = runtime.arrange(groups, set);
    *plan = arranged;
    Ok(Paging::new(settings, runtime, stubs, parts))
}

/// Where the pager jumps when it cannot go on.
pub struct FaultHandler {
    pub label: SymbolRef,
    pub at: FragmentRef,
}

/// The program's own handler, if it has one that is public and resident.
pub fn fault_handler(set: &LinkSet, settings: &Settings) -> Option<FaultHandler> {
    let handler = set.outlines.iter_enumerated().find_map(|(module, outline)| {
        let id = outline.names.get(NameKey::Global(FAULT_HANDLER))?;
        let symbol = &set.modules[module].symbols[id];
        let location = symbol.value.location().filter(|_| symbol.visibility == Visibility::Public)?;
        Some(FaultHandler {
            label: SymbolRef { module, symbol: id },
            at: FragmentRef { module, fragment: location.fragment },
        })
    })?;
    let sequence = set.sequence();
    let part = Placement::new(&sequence, settings).of(sequence.position(handler.at));
    (!matches!(part, Part::Overlay(_))).then_some(handler)
}
