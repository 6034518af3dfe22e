//! The choice of dialect for `uxnasm IN OUT`.
//!
//! uxn38 and Hundred Rabbits each have a tool of that name, and that command suits both. The two scope their labels
//! differently, so a source for the second lacks names when it is read as classic.

use std::path::PathBuf;

use super::{Dialect, Prelude, SymbolForm, Uxn};
use crate::machine::{Job, Machine, Product, Vocabulary};
use crate::output::Output;
use crate::source::{Diagnostics, Sources};

/// Builds as classic. If that lacks only names, and modern builds the source, it is built as modern.
pub struct ClassicOrModern {
    classic: Uxn,
    modern: Uxn,
    /// It names the symbol file that only a modern build writes.
    modern_job: Job,
}

impl ClassicOrModern {
    pub fn new(job: &Job, modern_symbol_file: Option<PathBuf>) -> Self {
        Self {
            classic: Uxn { dialect: Dialect::Classic, prelude: Vec::new(), symbol_form: SymbolForm::NameFile },
            modern: Uxn { dialect: Dialect::Modern, prelude: vec![Prelude::Reset], symbol_form: SymbolForm::Emulator },
            modern_job: Job { symbol_file: modern_symbol_file, ..job.clone() },
        }
    }
}

impl Machine for ClassicOrModern {
    fn build<'s>(&'s self, job: &'s Job, _: &'s Sources, diagnostics: &mut Diagnostics<'s>) -> Product {
        let (classic_product, classic) = self.classic.assemble(job, diagnostics.fork());
        if classic.lacks_only_names() {
            let (mut product, modern) = self.modern.assemble(&self.modern_job, diagnostics.fork());
            if !modern.diagnostics.has_errors() {
                let symbols = self.modern_job.symbol_file.as_ref().zip(product.symbol_file.take());
                product.companions.extend(symbols.map(|(path, bytes)| Output::new(path, bytes)));
                diagnostics.append(modern.diagnostics);
                return product;
            }
        }
        diagnostics.append(classic.diagnostics);
        classic_product
    }

    fn vocabulary(&self) -> Vocabulary {
        self.classic.vocabulary()
    }
}
