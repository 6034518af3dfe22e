//! Finding the jumps that go from one bank to another.
//!
//! An operand holds only the low bits of its address, so the bank is learnt from the label in its record.

use std::cell::LazyCell;

use super::bind::Bound;
use crate::analysis::Reference;
use crate::link::areas::check_jump;
use crate::link::{Layout, Linker, Patched};
use crate::machines::z80::isa::{Usage, Z80Decoder};
use crate::machines::z80::link::job::LinkJob;
use crate::machines::z80::object::{Record, Target, location};
use crate::object::{Address, FragmentRef, ModuleId, SymbolRef, Value, resolve};
use crate::source::Diagnostics;
use crate::target::decoder::Decoder;

/// The most bytes before the operand of a jump, in a synthetic instruction too.
const LONGEST_OPCODE: u32 = 8;

pub fn check_jumps(
    bound: &Bound,
    linker: Linker,
    layout: &Layout,
    patched: &Patched,
    job: &LinkJob,
    diagnostics: &mut Diagnostics,
) {
    let areas = &job.memory_map.areas;
    if !areas.has_banks() {
        return;
    }
    let decoder = LazyCell::new(|| Z80Decoder::new(job.variant.cpu.lenient(), 0, false));
    let mut evaluator = linker.evaluator();
    for (module, details) in bound.details.iter_enumerated() {
        // An object file does not keep what an operand is for.
        let may_jump = |record: &&Record| record.usage == Usage::Target || !details.is_from_source;
        for record in details.records.iter().filter(may_jump).filter(|record| runs_in_place(record)) {
            let start = location(record.section, record.statement);
            let Some(label) = only_label(linker, module, record) else { continue };
            let Ok(to) = layout.value_of(&mut evaluator, label) else { continue };
            let Some(from) = layout.address_of(module, start) else { continue };
            let name = resolve(linker.modules, label).1.name;
            let Some(warning) = check_jump(areas, from, Address(to), name, record.span) else { continue };
            let bytes = patched.bytes_of(FragmentRef { module, fragment: start.fragment });
            if record.usage == Usage::Target || is_in_jump(record, bytes, &*decoder) {
                diagnostics.push(warning);
            }
        }
    }
}

/// Code under `PHASE` is copied elsewhere before it runs, and its record counts `$` from there.
fn runs_in_place(record: &Record) -> bool {
    let Target::Field(class) = record.target else { return false };
    u64::from(record.statement) + u64::from(record.size) == u64::from(record.patch) + class.size() as u64
}

/// Nothing if the record has none, or a distance between several.
fn only_label(linker: Linker, module: ModuleId, record: &Record) -> Option<SymbolRef> {
    let names = linker.modules[module].exprs.nodes(record.expr).iter().filter_map(|node| node.symbol());
    let is_label = |&at: &SymbolRef| !matches!(resolve(linker.modules, at).1.value, Value::Constant(_));
    let mut labels = names.map(|symbol| SymbolRef { module, symbol }).filter(is_label);
    labels.next().filter(|_| labels.next().is_none())
}

/// Whether the record's field ends an instruction that jumps or calls. `section` is the bytes that it counts in.
fn is_in_jump(record: &Record, section: &[u8], decoder: &impl Decoder) -> bool {
    if !(1..=LONGEST_OPCODE).contains(&record.patch.saturating_sub(record.statement)) {
        return false;
    }
    let mut rest =
        section.get(record.statement as usize..(record.statement + record.size) as usize).unwrap_or_default();
    while let Some(instruction) = decoder.decode(rest, 0).filter(|instruction| instruction.size <= rest.len()) {
        rest = &rest[instruction.size..];
        if rest.is_empty() {
            return matches!(instruction.references[0], Some(Reference::Code(_)));
        }
    }
    false
}
