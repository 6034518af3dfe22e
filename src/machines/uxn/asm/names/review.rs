//! The checks of labels that must wait until every use is known.

use foldhash::HashMap;
use index_vec::IndexVec;

use super::labels::{Definition, LabelId, Labels, Origin};
use crate::machines::uxn::asm::context::{Context, Reporter};
use crate::machines::uxn::asm::dialect::{Dialect, parent_of};
use crate::machines::uxn::checks;
use crate::machines::uxn::isa::{PAGE, RESET};
use crate::source::{Diagnostic, Span, quoted};

/// `references` gives the label and the token of each reference, in the order of the source.
pub fn review_labels(labels: &Labels, references: impl Iterator<Item = (LabelId, Span)>, context: &mut Context) {
    if labels.has_any_past_end() {
        refuse_past_end(labels, references, &mut context.reporter);
    }
    // After an error, a label's only use may be in what failed.
    if context.reporter.is_complete() {
        warn_of_unused(labels, context.dialect, &mut context.reporter);
    }
}

fn refuse_past_end(labels: &Labels, references: impl Iterator<Item = (LabelId, Span)>, reporter: &mut Reporter) {
    let mut first_uses = HashMap::default();
    for (id, span) in references {
        first_uses.entry(id).or_insert(span);
    }
    for (id, name, Definition { value, span, .. }) in labels.defined() {
        // A label at exactly 10000 is spared. Its value, 0000, is the usual mark for the top of memory.
        let Some(address) = labels.address_past_end(id).filter(|&address| address > PAGE) else { continue };
        if !labels.get(id).is_used || !reporter.first_time(&checks::LABEL_PAST_END, span) {
            continue;
        }
        let message = format!("the label {} is at {address:x}, past the end of memory", quoted(name.text()));
        let help = format!("move it below 10000; if its low 16 bits are meant, define it after `|{value:04x}`");
        let mut error = Diagnostic::named(&checks::LABEL_PAST_END, span, message).help(help);
        if let Some(&first_use) = first_uses.get(&id) {
            error = error.note(first_use, "it is used here");
        }
        reporter.push(error);
    }
}

fn warn_of_unused(labels: &Labels, dialect: Dialect, reporter: &mut Reporter) {
    let mut is_used: IndexVec<LabelId, bool> = labels.iter().map(|label| label.is_used).collect();
    for label in labels.iter().filter(|label| label.is_spelt_out) {
        if let Some(parent) = parent_of(&label.name.text()).and_then(|parent| labels.find(parent)) {
            is_used[parent] = true;
        }
    }
    for (_, name, definition) in labels.defined().filter(|&(id, ..)| !is_used[id]) {
        let name = name.text();
        let is_excused = match definition.origin {
            Origin::Address | Origin::Stack => false,
            Origin::Item { page } => is_used[page],
            Origin::ItemPage | Origin::CommandLine | Origin::Shared => true,
        };
        let is_entry = dialect == Dialect::Modern && u32::from(definition.value) == RESET;
        // By custom a device's name has a capital, and a source lists all of its ports whether it uses them or not.
        let is_device = name.first().is_some_and(u8::is_ascii_uppercase);
        if !is_excused && !is_entry && !is_device {
            let message = format!("the label {} is never used", quoted(name));
            reporter.push(Diagnostic::named(&checks::UNUSED_LABEL, definition.span, message));
        }
    }
}
