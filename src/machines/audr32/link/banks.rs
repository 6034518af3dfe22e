//! Finding the jumps that go from one bank to another.

use foldhash::HashMap;

use crate::analysis::Reference;
use crate::link::areas::check_jump;
use crate::machines::audr32::isa::decoder::Audr32Decoder;
use crate::object::{Address, Content};
use crate::program::{Areas, DebugInfo, NameKind};
use crate::source::Diagnostics;
use crate::target::decoder::Decoder;

/// A jump holds its whole address, so the bytes tell where it goes.
pub fn check(debug_info: &DebugInfo, areas: &Areas, diagnostics: &mut Diagnostics) {
    let labels = debug_info.names.iter().filter(|name| name.kind == NameKind::Label);
    let labels = HashMap::from_iter(labels.filter_map(|label| Some((label.value?, &label.name))));
    for line in debug_info.lines.iter().filter(|line| line.content != Content::Data) {
        let Some(instruction) = Audr32Decoder.decode(&line.bytes, line.address.0) else { continue };
        for reference in instruction.references {
            if let Some(Reference::Code(target)) = reference
                && let Some(label) = labels.get(&target)
            {
                diagnostics.extend(check_jump(areas, line.address, Address(target), label, line.span));
            }
        }
    }
}
