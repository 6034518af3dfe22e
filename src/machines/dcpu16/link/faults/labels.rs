//! Labels that a use would not find where they are written, or that cannot be used so.

use std::cell::LazyCell;

use foldhash::HashSet;
use index_vec::IndexVec;

use crate::machines::dcpu16::asm::outline::{Redefinition, may_have_words};
use crate::machines::dcpu16::asm::underscores;
use crate::machines::dcpu16::isa::END_SYMBOL;
use crate::machines::dcpu16::link::link_set::LinkSet;
use crate::machines::dcpu16::{Dialect, checks};
use crate::object::{FragmentId, ModuleId, SymbolRef, Value, resolve};
use crate::source::{ChainId, Diagnostic, Diagnostics, Span, near_name_hint, quoted};
use crate::syntax::NameKey;

const MAIN: &[u8] = b"main";

/// `fault_handler` is the label that the pager uses, if there is one.
pub fn check(set: &LinkSet, fault_handler: Option<SymbolRef>, dialect: Dialect, diagnostics: &mut Diagnostics) {
    let used = LazyCell::new(|| set.used_symbols().into_iter().chain(fault_handler).collect::<HashSet<_>>());
    let word_counts = LazyCell::new(|| WordCounts::new(set));
    let end = SymbolRef { module: set.end, symbol: set.outlines[set.end].labels[0].symbol };
    let underscore_hint = || dialect.community_hint("makes the labels of this module that start with `_` local");
    for (module, outline) in set.outlines.iter_enumerated() {
        for Redefinition { earlier, earlier_span, label } in &outline.redefinitions {
            let has_words_between = word_counts.before(module, *earlier) < word_counts.before(module, label.fragment);
            if has_words_between && used.contains(&SymbolRef { module, symbol: label.symbol }) {
                let name = quoted(set.modules[module].symbols[label.symbol].name);
                let message = format!("{name} is defined again, and every use would mean the last definition");
                let error = Diagnostic::named(&checks::DUPLICATE_LABEL, label.span, message)
                    .note(*earlier_span, "the definition before")
                    .help("rename one of the two, or remove the one that nothing is to use")
                    .more_help(underscores::global_name(label.key).and_then(|_| underscore_hint()));
                diagnostics.push(error);
            }
        }
        for &(fragment, span) in &outline.end_labels {
            if word_counts.before(module, fragment) < word_counts.total && used.contains(&end) {
                let message = format!("{} is the address after the program, and not this label", quoted(END_SYMBOL));
                let help = "to reach this place, rename the label; to mean the end of the program, remove it";
                let hint = underscore_hint().filter(|_| outline.repeats_underscore_label);
                diagnostics.push(Diagnostic::named(&checks::END_LABEL, span, message).help(help).more_help(hint));
            }
        }
    }
}

/// How many fragments that may have words come before each, in link order.
struct WordCounts {
    counts: IndexVec<ModuleId, IndexVec<FragmentId, usize>>,
    total: usize,
}

impl WordCounts {
    fn new(set: &LinkSet) -> Self {
        let mut evaluator = set.linker().evaluator();
        let mut counts = IndexVec::new();
        let mut total = 0;
        for (id, module) in set.modules.iter_enumerated() {
            let mut of_module = IndexVec::new();
            for fragment in module.fragments.indices() {
                of_module.push(total);
                total += usize::from(may_have_words(module, id, fragment, &mut evaluator));
            }
            counts.push(of_module);
        }
        Self { counts, total }
    }

    fn before(&self, module: ModuleId, fragment: FragmentId) -> usize {
        self.counts[module][fragment]
    }
}

/// Refuses `-LABEL`. Only after binding is it known which names are labels.
pub fn refuse_negated(set: &LinkSet, diagnostics: &mut Diagnostics) {
    for (module, outline) in set.outlines.iter_enumerated() {
        for &(symbol, span) in &outline.negated {
            let (_, symbol) = resolve(&set.modules, SymbolRef { module, symbol });
            if symbol.value.location().is_some() {
                let error = Diagnostic::error(span, format!("the label {} cannot be negated", quoted(symbol.name)));
                diagnostics.push(error.help("if that is meant, subtract it from 0"));
            }
        }
    }
}

/// The built-in loader is the first module. Its call of a `main` that no module defines is not a line that the user
/// can mend, so the error goes to the user's first file.
pub fn check_main(set: &mut LinkSet, dialect: Dialect, diagnostics: &mut Diagnostics) {
    let loader = ModuleId::new(0);
    let Some(main) = set.outlines[loader].names.get(NameKey::Global(MAIN)) else { return };
    let Some(first_file) = set.outlines[loader + 1].file else { return };
    if set.modules[loader].symbols[main].value != Value::Undefined {
        return;
    }
    set.modules[loader].symbols[main].value = Value::Failed;

    let symbols = set.modules.iter().skip(1).flat_map(|module| &module.symbols);
    let labels: Vec<_> = symbols.filter(|symbol| symbol.value.location().is_some()).collect();
    let place = Span::start_of(first_file, ChainId::ROOT);
    let mut error = Diagnostic::error(place, "`main` is not defined, and the loader calls it");
    let mut help = "define `main`, or start at the program's first word with --loader none".to_owned();
    if let Some(hidden) = labels.iter().find(|label| label.name == MAIN) {
        error = error.note(hidden.span, "this definition is not visible from the loader");
    } else if let Some(hint) = near_name_hint(MAIN, labels.iter().map(|label| label.name)) {
        help = format!("{help}; {hint}");
    }
    let hint = dialect.community_hint("has no loader, and reads programs for other assemblers");
    diagnostics.push(error.help(help).more_help(hint));
}
