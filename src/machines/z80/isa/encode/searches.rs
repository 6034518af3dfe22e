//! The results of the searches so far.

use foldhash::HashMap;

use super::statement::Statement;
use crate::machines::z80::isa::cpu::{Cpu, Mode};
use crate::machines::z80::isa::search::{Code, Instruction};
use crate::syntax::Keyword;

/// A program uses a few hundred forms again and again, so each one's search is done once. Good for one mode.
#[derive(Default)]
pub struct Searches {
    /// By mnemonic and forms.
    indices: HashMap<(Keyword, u32), u32>,
    codes: Vec<Code>,
}

impl Searches {
    /// Sets the empty `code`, if the statement can be taken as it looks.
    #[inline]
    pub(super) fn first_reading(&mut self, statement: &Statement, mode: Mode, code: &mut Code) -> Option<()> {
        // Only without a prefix do the forms say all that the search depends on.
        let Some(instruction) = statement.plain_instruction() else { return first_reading(statement, mode, code) };
        let key = (instruction.mnemonic, u32::from_le_bytes(instruction.forms.map(|form| form.0)));
        if let Some(&index) = self.indices.get(&key) {
            *code = self.codes[index as usize];
        } else {
            first_reading(statement, mode, code)?;
            self.indices.insert(key, self.codes.len() as u32);
            self.codes.push(*code);
        }
        Some(())
    }
}

#[inline(never)]
fn first_reading(statement: &Statement, mode: Mode, code: &mut Code) -> Option<()> {
    statement.encode_plainly(mode, code).filter(|()| mode.has_synthetics || !code.is_synthetic)?;
    annotate(code, &statement.instruction, mode);
    Some(())
}

/// Adds to `code` what only the whole instruction shows.
pub fn annotate(code: &mut Code, instruction: &Instruction, mode: Mode) {
    code.set_usages(|slot, field| instruction.usage(slot, field));
    if !mode.prefers_speed && !code.is_synthetic {
        return;
    }
    let size_in = |mode| instruction.encode(mode).map(|code| code.size());
    let plain = if mode.prefers_speed { size_in(Mode { prefers_speed: false, ..mode }) } else { None };
    let plain = plain.unwrap_or(code.size());
    code.growth.by_option = code.size().saturating_sub(plain);
    let is_short_jump = [Keyword::of(b"jr"), Keyword::of(b"djnz")].contains(&instruction.mnemonic);
    if is_short_jump && code.is_synthetic {
        code.growth.by_cpu = size_in(Mode::new(Cpu::Z80)).map_or(0, |on_z80| plain.saturating_sub(on_z80));
    }
}
