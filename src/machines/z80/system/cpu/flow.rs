//! Jumps, calls and returns.

use super::Exit;
use super::alu::{CARRY, PARITY, SIGN, ZERO};
use super::step::{Flow, SHORT, Step};

/// What the eZ80 pushes last in a call with a suffix. Its low bit is the caller's mode.
const MODE_BYTE: u32 = 2;

/// Whether `nz`, `z`, `nc`, `c`, `po`, `pe`, `p` or `m` holds.
#[inline(always)]
pub fn holds(condition: u8, flags: u8) -> bool {
    let flag = [ZERO, CARRY, PARITY, SIGN][usize::from(condition >> 1 & 3)];
    (flags & flag != 0) == (condition & 1 != 0)
}

/// Notes which way a conditional instruction goes, and says whether it is taken.
#[inline(always)]
pub fn branch<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    opcode: u8,
    is_taken: bool,
) -> bool {
    step.processor.tracker.branch::<WATCHED>(is_taken);
    if is_taken {
        step.cycles += u32::from(step.processor.opcodes[usize::from(opcode)].more_if_taken);
    }
    is_taken
}

/// Goes on at an address in the present mode.
#[inline(always)]
pub fn go_to<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, address: u32) {
    step.registers().pc = step.cell(address, step.is_adl());
}

/// On the eZ80, `is_long` is the mode from here on.
#[inline(always)]
pub fn jump<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    address: u32,
    is_long: bool,
) -> Flow {
    if WIDE {
        step.registers().is_adl = is_long;
    }
    go_to(step, address);
    if step.registers().pc == step.start { Err(Exit::Spun) } else { Ok(()) }
}

/// To the address in a pair of registers.
#[inline(always)]
pub fn jump_through<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, pair: usize) -> Flow {
    let depth = step.processor.stack_depth();
    step.processor.tracker.jump::<WATCHED>(depth);
    jump(step, step.pair(pair), step.has_long_data())
}

#[inline(always)]
pub fn relative_target<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, offset: i32) -> u32 {
    let target = step.registers().pc.wrapping_add_signed(offset);
    step.set_latch(target);
    target
}

#[inline(always)]
pub fn call<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, routine: u32) {
    call_in_mode(step, routine, step.has_long_operand());
}

/// With a suffix, the routine runs in the mode `is_long`.
#[inline(always)]
pub fn call_in_mode<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    routine: u32,
    is_long: bool,
) {
    let back = step.registers().pc;
    if WIDE && step.suffix.is_some() {
        let was_long = step.is_adl();
        if was_long {
            step.push_bytes(true, back >> 16, 1);
        }
        step.push_bytes(is_long, back, 2);
        step.push_bytes(true, MODE_BYTE | u32::from(was_long), 1);
        step.registers().is_adl = is_long;
    } else {
        step.push(back);
    }
    step.set_latch(routine);
    go_to(step, routine);
    let routine = step.registers().pc;
    let depth = step.processor.stack_depth();
    step.processor.tracker.call::<WATCHED>(routine, depth);
}

#[inline(always)]
pub fn ret<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>) -> Flow {
    let depth = step.processor.stack_depth();
    let stack = step.stack();
    let top = step.registers().pairs[stack];
    let target = if WIDE && step.suffix.is_some_and(|suffix| suffix.has_long_data) {
        let is_long = step.pop_bytes(true, 1) & 1 != 0;
        let low = step.pop_bytes(step.is_adl(), 2) & SHORT;
        step.registers().is_adl = is_long;
        if is_long { step.pop_bytes(true, 1) << 16 | low } else { low }
    } else {
        step.pop()
    };
    if target == 0 && step.processor.state.entry_stack == Some(top) {
        return Err(Exit::Ended);
    }
    step.set_latch(target);
    go_to(step, target);
    let target = step.registers().pc;
    step.processor.tracker.ret::<WATCHED>(Some(target), depth);
    Ok(())
}
