//! An `.org` in a format that has no addresses, where each word is loaded just after the one before.

use crate::link::{Layout, PlacedOrigin, Step};
use crate::machines::dcpu16::link::link_set::LinkSet;
use crate::machines::dcpu16::{Dcpu16, Dialect, checks};
use crate::object::{Address, Evaluator, FragmentRef, Shape};
use crate::program::Areas;
use crate::source::{Diagnostic, Diagnostics};

/// An origin that takes addresses away from where the words are loaded, with no label to say that this is meant.
struct Suspect {
    at: FragmentRef,
    origin: PlacedOrigin,
    follows_loader_alone: bool,
    /// An earlier origin has rightly taken `$` away from where the words are loaded.
    is_displaced: bool,
}

pub fn check(
    set: &LinkSet,
    plan: &[Step],
    layout: &Layout,
    settings: &Dcpu16,
    areas: &Areas,
    diagnostics: &mut Diagnostics,
) {
    let loader = settings.loader.module();
    let mut evaluator = set.linker().evaluator();
    let mut suspect: Option<Suspect> = None;
    let mut module_of_last_word = None;
    let mut was_last_refused = false;
    // With areas, the layout has followed every origin, and so does not know where the file's next word is loaded.
    let mut next_load: Option<Address> = None;
    let mut is_copied = false;
    for at in Step::fragments(plan) {
        if let Shape::Origin(written) = set.modules[at.module].fragments[at.fragment].shape {
            let Some(mut origin) = layout.origin(at) else { return };
            is_copied = written.has_load_label && origin.load != origin.address;
            if !areas.is_empty() {
                origin.load = next_load.unwrap_or(origin.address);
            }
            if origin.address == origin.load || written.has_load_label || areas.is_ram(origin.address) {
                suspect = None;
            } else if origin.address != origin.previous {
                let is_displaced = origin.previous != origin.load && !was_last_refused;
                let follows_loader_alone = module_of_last_word == loader;
                suspect = Some(Suspect { at, origin, follows_loader_alone, is_displaced });
            }
            was_last_refused = false;
        } else if let Some(placed) = layout.get(at)
            && let Some(size @ 1..) = placed.size
        {
            if is_copied || !areas.is_ram(placed.address) {
                next_load = Some(next_load.unwrap_or(placed.address) + size);
            }
            module_of_last_word = Some(at.module);
            // Zeros are variables, which are as good wherever they are loaded.
            if let Some(guilty) = &suspect
                && !is_all_zeros(set, at, layout, &mut evaluator)
            {
                diagnostics.push(guilty.explain(set, settings.dialect));
                suspect = None;
                was_last_refused = true;
            }
        }
    }
}

fn is_all_zeros(set: &LinkSet, at: FragmentRef, layout: &Layout, evaluator: &mut Evaluator) -> bool {
    let module = &set.modules[at.module];
    let from_here = &module.fixups[module.fixups.partition_point(|fixup| fixup.at.fragment < at.fragment)..];
    let mut own = from_here.iter().take_while(|fixup| fixup.at.fragment == at.fragment);
    module.bytes_of(at.fragment).iter().all(|&byte| byte == 0)
        && own.all(|fixup| matches!(layout.evaluate(evaluator, at.module, fixup.expr), Ok(0)))
}

impl Suspect {
    fn explain(&self, set: &LinkSet, dialect: Dialect) -> Diagnostic {
        let PlacedOrigin { address, load, .. } = self.origin;
        let message = format!("the words after this origin count from {address}, but would be loaded at {load}");
        let remedy = if self.follows_loader_alone && address < load {
            "the loader comes first, and --loader none leaves it out".to_owned()
        } else if self.follows_loader_alone {
            format!("the loader comes first: leave it out with --loader none, or pad with `.fill {address} - $`")
        } else if address < load {
            "to load them there, put the parts in the order of their addresses and pad with `.fill`".to_owned()
        } else if self.is_displaced {
            format!("to load them there, go back with `.org {load}` and pad with `.fill {address} - $`")
        } else {
            format!("to load them there, pad with `.fill {address} - $`")
        };
        let help = format!("{remedy}; if the program copies them there, put a label just before the origin");
        let span = set.modules[self.at.module].fragments[self.at.fragment].span;
        let hint = dialect.community_hint("has no loader").filter(|_| self.follows_loader_alone);
        Diagnostic::named(&checks::LATE_ORIGIN, span, message).help(help).more_help(hint)
    }
}
