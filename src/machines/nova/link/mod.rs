//! The drivers, one for each dialect.

mod dg;
mod dgnasm;

use super::asm::hints::with_dialect_hint;
use super::{Nova, Reading};
use crate::program::{Linked, Style};
use crate::source::Diagnostics;
use crate::target::Job;

pub fn build<'s>(settings: &Nova, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
    let mut linked = build_in_dialect(settings, job, diagnostics);
    if let Some(debug_info) = &mut linked.debug_info {
        debug_info.style = Style { is_octal: true, ignores_case: settings.reading == Reading::Dg };
    }
    linked
}

fn build_in_dialect<'s>(settings: &Nova, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
    match settings.reading {
        Reading::Dg => dg::build(settings, job, diagnostics),
        Reading::DropIn => dgnasm::build(settings, job, diagnostics),
        Reading::Unchosen | Reading::Dgnasm => {
            let sources = diagnostics.sources();
            let mut messages = diagnostics.fork();
            let linked = dgnasm::build(settings, job, &mut messages);
            diagnostics.extend(messages.iter().map(|message| with_dialect_hint(message.clone(), sources)));
            linked
        }
    }
}
