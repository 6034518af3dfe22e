//! Sub-assemblies, and the names that `\+` passes into and out of them.
//!
//! A `^` inside a sub-assembly only adds an item to the main list, so one never runs inside another.

use super::assembly::Assembly;
use super::expanded::Piece;
use super::labels::{Definition, Origin};
use super::{checks, limits};
use crate::source::{Diagnostic, FileId, Result, Span, quoted};

#[derive(Clone, Copy)]
pub struct SubAssembly {
    file: FileId,
    base: u16,
    /// The one that asked for it.
    parent: Option<usize>,
}

impl<'s> Assembly<'_, 's> {
    /// `^path`
    pub fn add_sub_assembly(&mut self, path: &[u8]) -> Result<()> {
        let file = self.find_file(path)?;
        let (sources, all) = (self.run.sources, &self.run.sub_assemblies);
        let is_same =
            |other| other == file || sources.identity(file).is_some_and(|it| sources.identity(other) == Some(it));
        let outer = || std::iter::successors(self.sub_assembly, |&index| all[index].parent);
        if outer().any(|index| is_same(all[index].file)) {
            return Err(self.fault("is a sub-assembly that leads back to itself"));
        }
        let index = all.len();
        limits::SUB_NESTING.check(outer().count() as u64 + 1, self.input.span())?;
        limits::SUB_ASSEMBLIES.check(index as u64 + 1, self.input.span())?;
        self.run.sub_assemblies.push(SubAssembly {
            file,
            base: self.memory.address() as u16,
            parent: self.sub_assembly,
        });
        self.add_item(Piece::SubAssembly(index))
    }

    /// `\+name`
    pub fn add_export(&mut self, name: &'s [u8]) -> Result<()> {
        let span = self.input.span_of(name);
        self.mention_in_full(name);
        self.exports.push((name, span));
        self.run.count_entry(span)
    }

    /// Assembles the file that the `^` at `span` named, and gives the item that it becomes.
    pub fn sub_assemble(&mut self, index: usize, span: Span, scope: &'s [u8]) -> Piece<'s> {
        let SubAssembly { file, base, .. } = self.run.sub_assemblies[index];
        let mut sub = Assembly::new(self.run, self.memory.fork(base.into()), scope);
        (sub.sub_assembly, sub.runes_off) = (Some(index), self.runes_off);
        for &(name, _) in &self.exports {
            if let Some(&id) = self.macros.get(name) {
                sub.macros.insert(name, id);
            } else if let Some(definition) = self.labels.definition_of(name) {
                sub.adopt(name, definition);
            }
        }
        let counted = limits::ENTRIES.spend(&mut sub.run.spent.entries, self.exports.len() as u64, span);
        sub.run.report(counted);

        sub.parse_file(file, Some(span));
        sub.finish_parsing();
        sub.review_glued_brackets();
        sub.resolve();
        let exported = sub.exported();
        sub.review_labels();
        sub.record_names();

        let range = base.into()..sub.memory.end();
        let counted = limits::ASSEMBLED_BYTES.spend(&mut sub.run.spent.assembled_bytes, range.len() as u64, span);
        sub.run.report(counted);
        let piece = Piece::Assembled(sub.memory.slice(range.clone()).to_vec(), sub.owners.take(range));
        for (name, definition, export) in exported {
            let result = self.receive(name, definition, export);
            self.run.report(result);
        }
        piece
    }

    /// Takes a label of another assembly, unless the name is taken.
    fn adopt(&mut self, name: &'s [u8], definition: Definition) {
        let id = self.labels.intern(name);
        // Any objection to the name was made where it was defined.
        _ = self.labels.define(id, Definition { origin: Origin::Shared, ..definition });
    }

    /// The labels that this sub-assembly hands to the main program, each with its first `\+`.
    fn exported(&mut self) -> Vec<(&'s [u8], Definition, Span)> {
        let mut seen = foldhash::HashSet::default();
        let mut exported = Vec::new();
        for (name, span) in std::mem::take(&mut self.exports) {
            let refuse = |why| Diagnostic::error(span, format!("cannot export {}, which is {why}", quoted(name)));
            let error = match self.labels.definition_of(name) {
                _ if self.run.is_stopped => break,
                Some(definition) => {
                    if definition.origin != Origin::Shared && seen.insert(name) {
                        exported.push((name, definition, span));
                    }
                    continue;
                }
                None if self.macros.contains_key(name) => refuse("a macro").help("only labels leave a sub-assembly"),
                None => refuse("not defined").maybe_help(self.hint_for(name)),
            };
            self.run.report::<()>(Err(error));
        }
        exported
    }

    fn receive(&mut self, name: &'s [u8], definition: Definition, export: Span) -> Result<()> {
        let Some(earlier) = self.labels.definition_of(name) else {
            self.adopt(name, definition);
            return Ok(());
        };
        let error = Diagnostic::error(export, format!("the main program already has a label {}", quoted(name)));
        Err(error.note(earlier.span, "first defined here").note(definition.span, "and again here"))
    }

    /// Warns of each `\+` of the main file that names nothing.
    pub fn review_imports(&mut self) {
        for &(name, span) in &self.exports {
            if let Some(&id) = self.macros.get(name) {
                self.run.macros.list[id].uses.extend(self.run.recorder.is_some().then_some(span));
            } else if self.labels.definition_of(name).is_none() && !self.run.is_stopped {
                let message = format!("{} is exported, but is neither a label nor a macro", quoted(name));
                let warning = Diagnostic::named(&checks::UNMATCHED_EXPORT, span, message);
                self.run.diagnostics.push(warning.maybe_help(self.hint_for(name)));
            }
        }
    }
}
