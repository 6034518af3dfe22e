//! What a module can learn only from a first reading of the whole program.

use foldhash::HashSet;

use super::namesakes::{self, Namesakes};
use super::outline::Outline;
use super::underscores;
use crate::machines::dcpu16::Dialect;
use crate::object::Module;

/// A first reading starts with the default, which is empty. If it turns out not to be, the module is read again.
#[derive(Default)]
pub struct Prescan<'s> {
    pub namesakes: Namesakes<'s>,
    pub underscore_locals: HashSet<&'s [u8]>,
}

impl<'s> Prescan<'s> {
    /// One for each module.
    pub fn of(modules: &[(&Module<'s>, &Outline<'s>)], dialect: Dialect) -> Vec<Self> {
        let mut all = Vec::new();
        for (namesakes, &(module, outline)) in namesakes::find(modules).into_iter().zip(modules) {
            let mut prescan = Self { namesakes, ..Self::default() };
            if dialect.is_community() && outline.repeats_underscore_label {
                prescan.underscore_locals = underscores::locals(module, outline, modules);
            }
            all.push(prescan);
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.namesakes.is_empty() && self.underscore_locals.is_empty()
    }
}
