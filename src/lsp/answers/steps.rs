//! What a synthetic instruction is made of. The steps are decoded from its bytes, so they are those that the CPU runs.

use bstr::ByteSlice;

use crate::analysis::Reference;
use crate::lsp::index::Index;
use crate::program::{DebugInfo, Emitted};

/// Nothing if the statement is just the one instruction that `mnemonic` names.
pub fn steps_of(statement: &Emitted, mnemonic: &[u8], index: &Index) -> Option<Vec<String>> {
    let debug_info = index.debug_info.as_ref()?;
    let decoder = index.decoder()?;
    let mut steps = Vec::new();
    let mut bytes = &statement.bytes[..];
    let mut address = statement.run_address().0;
    while !bytes.is_empty() {
        let instruction = decoder.decode(bytes, address)?;
        let labels = instruction.references.map(|reference| label_at(reference?, debug_info));
        steps.push(decoder.instruction(bytes, address, labels)?);
        bytes = bytes.get(instruction.size.max(1) * debug_info.unit.bytes()..)?;
        address += instruction.size as i64;
    }
    let is_itself = matches!(&steps[..], [only] if stem(only.as_bytes()).eq_ignore_ascii_case(stem(mnemonic)));
    (!is_itself).then_some(steps)
}

/// The first word, less any suffix.
fn stem(instruction: &[u8]) -> &[u8] {
    &instruction[..instruction.find_byteset(" \t.").unwrap_or(instruction.len())]
}

fn label_at(reference: Reference, debug_info: &DebugInfo) -> Option<&str> {
    let (Reference::Code(address) | Reference::Data(address)) = reference else { return None };
    debug_info.names.iter().find(|name| name.is_label() && name.value == Some(address))?.name.to_str().ok()
}
