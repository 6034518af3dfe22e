//! The names that `\+` passes between the main file and its sub-assemblies.
//!
//! In the main file, `\+name` shares a label or a macro with every sub-assembly. In a sub-assembly, it hands a label
//! back to the main file.

use foldhash::HashSet;

use super::labels::{Definition, Labels, Origin};
use super::namespace::Namespace;
use crate::machines::uxn::asm::context::Context;
use crate::machines::uxn::checks;
use crate::source::{Diagnostic, Result, Span, quoted};

/// The name in each `\+` of one assembly.
#[derive(Default)]
pub struct Exports<'s> {
    list: Vec<(&'s [u8], Span)>,
}

impl<'s> Exports<'s> {
    /// `\+name`
    pub fn add(&mut self, name: &'s [u8], labels: &mut Labels<'s>, context: &mut Context) -> Result<()> {
        let span = context.input.span_of(name);
        labels.use_in_full(name, &mut context.input);
        self.list.push((name, span));
        context.budget.count_entries(1, span)
    }

    /// Gives a sub-assembly what the main file exports and has defined so far. `token` is the `^` that asked for it.
    pub fn share(&self, main: &Namespace<'s>, sub: &mut Namespace<'s>, token: Span, context: &mut Context) {
        for &(name, _) in &self.list {
            if let Some(id) = main.macros().find(name) {
                sub.macros_mut().adopt(name, id);
            } else if let Some(definition) = main.labels().definition_of(name) {
                sub.labels_mut().adopt(name, definition);
            }
        }
        let counted = context.budget.count_entries(self.list.len(), token);
        context.reporter.report(counted);
    }

    /// Warns of each `\+` of the main file that names nothing.
    pub fn review(&self, main: &Namespace, context: &mut Context) {
        for &(name, span) in &self.list {
            if let Some(id) = main.macros().find(name) {
                context.input.macros_mut().note_use(id, span);
            } else if main.labels().definition_of(name).is_none() && !context.reporter.is_stopped() {
                let message = format!("{} is exported, but is neither a label nor a macro", quoted(name));
                let hint = main.hint_for(name, context);
                context.reporter.push(Diagnostic::named(&checks::UNMATCHED_EXPORT, span, message).hint(hint));
            }
        }
    }

    /// The labels that a sub-assembly hands to the main file, each once. Any other name in a `\+` is an error.
    pub fn labels_of(&self, sub: &Namespace<'s>, context: &mut Context) -> Vec<ExportedLabel<'s>> {
        let mut seen = HashSet::default();
        let mut labels = Vec::new();
        for &(name, export) in &self.list {
            if context.reporter.is_stopped() {
                break;
            }
            let Some(definition) = sub.labels().definition_of(name) else {
                let error = cannot_export(name, export, sub, context);
                context.reporter.fail(error);
                continue;
            };
            let is_first = seen.insert(name);
            // A shared label came from the main file, which has it already.
            if is_first && definition.origin != Origin::Shared {
                labels.push(ExportedLabel { name, definition, export });
            }
        }
        labels
    }
}

fn cannot_export(name: &[u8], export: Span, sub: &Namespace, context: &Context) -> Diagnostic {
    let error = |why| Diagnostic::error(export, format!("cannot export {}, which is {why}", quoted(name)));
    if sub.macros().contains(name) {
        error("a macro").help("only labels leave a sub-assembly")
    } else {
        error("not defined").hint(sub.hint_for(name, context))
    }
}

/// A label on its way from a sub-assembly to the main file.
pub struct ExportedLabel<'s> {
    name: &'s [u8],
    definition: Definition,
    /// The first `\+` that names it.
    export: Span,
}

impl<'s> ExportedLabel<'s> {
    pub fn add_to(self, main: &mut Labels<'s>) -> Result<()> {
        let Self { name, definition, export } = self;
        if let Some(earlier) = main.definition_of(name) {
            let error = Diagnostic::error(export, format!("the main program already has a label {}", quoted(name)));
            return Err(error.note(earlier.span, "first defined here").note(definition.span, "and again here"));
        }
        main.adopt(name, definition);
        Ok(())
    }
}
