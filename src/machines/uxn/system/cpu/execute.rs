//! What each instruction does. A value is a `u16` in either mode, and is cut to a byte where it is stored.

use super::{Core, Exit, Transfer};
use crate::machines::uxn::isa::effect::{Effect, RETURN_STACK, stack_of};
use crate::machines::uxn::isa::operation::*;
use crate::machines::uxn::isa::{BRK, JCI, JMI, JSI, KEEP, OPERATION, RETURN, SHORT, operand_size};

const JMP2R: u8 = JMP | SHORT | RETURN;
const POP2R: u8 = POP | SHORT | RETURN;
const STH2R: u8 = STH | SHORT | RETURN;

/// What an opcode says, as constants.
struct Modes<const OPCODE: u8>;

impl<const OPCODE: u8> Modes<OPCODE> {
    const IS_SHORT: bool = OPCODE & SHORT != 0;
    const KEEPS: bool = OPCODE & KEEP != 0;
    const STACK: usize = stack_of(OPCODE);
    const OTHER_STACK: usize = 1 - Self::STACK;
}

impl<const WATCHED: bool> Core<'_, WATCHED> {
    /// Runs the instruction whose opcode has just been fetched.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn execute<const OPCODE: u8>(&mut self) -> Option<Exit> {
        let start = self.pc.wrapping_sub(1);
        let next = self.pc.wrapping_add(const { operand_size(OPCODE) as u16 });
        if const { OPCODE == BRK || OPCODE & (OPERATION | KEEP) == POP | KEEP } {
            // These have no code, so the compiler would put the moves that they need before the jump of every opcode.
            std::hint::black_box(());
        }
        let exit = if const { OPCODE == JMP2R } && self.returns_from_entry() {
            Some(Exit::Break)
        } else {
            if WATCHED {
                self.track_stacks(Modes::<OPCODE>::STACK, const { Effect::of(OPCODE) });
            }
            if const { OPCODE & OPERATION == IMMEDIATE } {
                self.immediate::<OPCODE>(next)
            } else {
                self.operate::<OPCODE>()
            }
        };
        if !WATCHED && exit.is_some() {
            self.track_place(start);
        }
        exit
    }

    /// `BRK`, the literals, and the jumps that have their distance after them.
    #[inline(always)]
    fn immediate<const OPCODE: u8>(&mut self, next: u16) -> Option<Exit> {
        let stack = Modes::<OPCODE>::STACK;
        match OPCODE {
            BRK => return Some(Exit::Break),
            JCI => {
                let distance = self.fetch_short();
                let is_taken = self.pop_byte(stack) != 0;
                self.tracker.branch::<WATCHED>(is_taken);
                if is_taken {
                    // A conditional move would make the next fetch wait for the condition.
                    std::hint::cold_path();
                    self.pc = next.wrapping_add(distance);
                }
            }
            JMI => {
                let distance = self.fetch_short();
                self.pc = next.wrapping_add(distance);
                if distance.cast_signed() == -3 {
                    return Some(Exit::Stuck);
                }
            }
            JSI => {
                self.pc = next.wrapping_add(self.fetch_short());
                self.push_short(RETURN_STACK, next);
                self.track_call(next.wrapping_sub(3));
            }
            _ => {
                let byte = self.fetch();
                self.push_byte(stack, byte);
                if Modes::<OPCODE>::IS_SHORT {
                    let byte = self.fetch();
                    self.push_byte(stack, byte);
                }
            }
        }
        None
    }

    #[inline(always)]
    fn operate<const OPCODE: u8>(&mut self) -> Option<Exit> {
        let stack = Modes::<OPCODE>::STACK;
        let is_short = Modes::<OPCODE>::IS_SHORT;
        match const { OPCODE & OPERATION } {
            INC => {
                let [a] = self.operands::<OPCODE, _>([is_short]);
                self.results::<OPCODE, _>([a.wrapping_add(1)]);
            }
            POP => {
                self.operands::<OPCODE, _>([is_short]);
            }
            NIP => self.combine::<OPCODE>(|_, b| b),
            SWP => {
                let [a, b] = self.operands::<OPCODE, _>([is_short; 2]);
                self.results::<OPCODE, _>([b, a]);
            }
            ROT => {
                let [a, b, c] = self.operands::<OPCODE, _>([is_short; 3]);
                self.results::<OPCODE, _>([b, c, a]);
            }
            DUP => {
                let [a] = self.operands::<OPCODE, _>([is_short]);
                self.results::<OPCODE, _>([a, a]);
            }
            OVR => {
                let [a, b] = self.operands::<OPCODE, _>([is_short; 2]);
                self.results::<OPCODE, _>([a, b, a]);
            }
            EQU => self.compare::<OPCODE>(|a, b| a == b),
            NEQ => self.compare::<OPCODE>(|a, b| a != b),
            GTH => self.compare::<OPCODE>(|a, b| a > b),
            LTH => self.compare::<OPCODE>(|a, b| a < b),
            JMP => {
                let [address] = self.operands::<OPCODE, _>([is_short]);
                if const { OPCODE == JMP2R } {
                    self.track_return(address);
                }
                return self.jump::<OPCODE>(address);
            }
            JCN => {
                let [condition, address] = self.operands::<OPCODE, _>([false, is_short]);
                self.tracker.branch::<WATCHED>(condition != 0);
                if condition != 0 {
                    std::hint::cold_path();
                    return self.jump::<OPCODE>(address);
                }
            }
            JSR => {
                let [address] = self.operands::<OPCODE, _>([is_short]);
                let next = self.pc;
                self.push_short(Modes::<OPCODE>::OTHER_STACK, next);
                self.pc = if is_short { address } else { self.relative(address) };
                if Modes::<OPCODE>::OTHER_STACK == RETURN_STACK {
                    self.track_call(next.wrapping_sub(1));
                }
            }
            STH => {
                let [a] = self.operands::<OPCODE, _>([is_short]);
                self.push(Modes::<OPCODE>::OTHER_STACK, is_short, a);
            }
            LDZ => {
                let [address] = self.operands::<OPCODE, _>([false]);
                self.load::<OPCODE>(address, 0xff);
            }
            STZ => {
                let [value, address] = self.operands::<OPCODE, _>([is_short, false]);
                self.store::<OPCODE>(address, 0xff, value);
            }
            LDR => {
                let [distance] = self.operands::<OPCODE, _>([false]);
                self.load::<OPCODE>(self.relative(distance), 0xffff);
            }
            STR => {
                let [value, distance] = self.operands::<OPCODE, _>([is_short, false]);
                self.store::<OPCODE>(self.relative(distance), 0xffff, value);
            }
            LDA => {
                let [address] = self.operands::<OPCODE, _>([true]);
                self.load::<OPCODE>(address, 0xffff);
            }
            STA => {
                let [value, address] = self.operands::<OPCODE, _>([is_short, true]);
                self.store::<OPCODE>(address, 0xffff, value);
            }
            DEI => {
                let [port] = self.operands::<OPCODE, _>([false]);
                self.cpu.transfer = Transfer { port: port as u8, is_short, stack: stack as u8, value: 0 };
                return Some(Exit::Input);
            }
            DEO => {
                let [value, port] = self.operands::<OPCODE, _>([is_short, false]);
                self.cpu.transfer = Transfer { port: port as u8, is_short, stack: stack as u8, value };
                return Some(Exit::Output);
            }
            ADD => self.combine::<OPCODE>(u16::wrapping_add),
            SUB => self.combine::<OPCODE>(u16::wrapping_sub),
            MUL => self.combine::<OPCODE>(u16::wrapping_mul),
            DIV => self.combine::<OPCODE>(|a, b| a.checked_div(b).unwrap_or(0)),
            AND => self.combine::<OPCODE>(|a, b| a & b),
            ORA => self.combine::<OPCODE>(|a, b| a | b),
            EOR => self.combine::<OPCODE>(|a, b| a ^ b),
            SFT => {
                let [a, shifts] = self.operands::<OPCODE, _>([is_short, false]);
                self.results::<OPCODE, _>([a >> (shifts & 0xf) << (shifts >> 4)]);
            }
            _ => unreachable!("the operation takes no operands from a stack"),
        }
        if const { OPCODE == POP2R || OPCODE == STH2R } {
            self.track_dropped_address();
        }
        None
    }

    /// Pops a byte or a short for each of `are_short`, which lists them as a stack comment does: the top one last.
    #[inline(always)]
    fn operands<const OPCODE: u8, const COUNT: usize>(&mut self, are_short: [bool; COUNT]) -> [u16; COUNT] {
        let stack = Modes::<OPCODE>::STACK;
        let depth = self.depth(stack);
        let mut values = [0; COUNT];
        let mut index = COUNT;
        while index > 0 {
            index -= 1;
            values[index] = self.pop_byte(stack).into();
            if are_short[index] {
                values[index] |= u16::from(self.pop_byte(stack)) << 8;
            }
        }
        if Modes::<OPCODE>::KEEPS {
            self.set_depth(stack, depth);
        }
        values
    }

    #[inline(always)]
    fn results<const OPCODE: u8, const COUNT: usize>(&mut self, values: [u16; COUNT]) {
        let mut index = 0;
        while index < COUNT {
            self.push(Modes::<OPCODE>::STACK, Modes::<OPCODE>::IS_SHORT, values[index]);
            index += 1;
        }
    }

    #[inline(always)]
    fn combine<const OPCODE: u8>(&mut self, operation: impl Fn(u16, u16) -> u16) {
        let [a, b] = self.operands::<OPCODE, _>([Modes::<OPCODE>::IS_SHORT; 2]);
        self.results::<OPCODE, _>([operation(a, b)]);
    }

    #[inline(always)]
    fn compare<const OPCODE: u8>(&mut self, holds: impl Fn(u16, u16) -> bool) {
        let [a, b] = self.operands::<OPCODE, _>([Modes::<OPCODE>::IS_SHORT; 2]);
        self.push_byte(Modes::<OPCODE>::STACK, holds(a, b).into());
    }

    #[inline(always)]
    fn jump<const OPCODE: u8>(&mut self, address: u16) -> Option<Exit> {
        let own_address = self.pc.wrapping_sub(1);
        self.pc = if Modes::<OPCODE>::IS_SHORT { address } else { self.relative(address) };
        // Without keep mode it has popped its address, and so will do something else the next time.
        if Modes::<OPCODE>::KEEPS && self.pc == own_address { Some(Exit::Stuck) } else { None }
    }

    #[inline(always)]
    fn relative(&self, distance: u16) -> u16 {
        self.pc.wrapping_add_signed((distance as i8).into())
    }

    /// The address of a short's second byte wraps round within `mask`.
    #[inline(always)]
    fn load<const OPCODE: u8>(&mut self, address: u16, mask: u16) {
        self.load_byte(Modes::<OPCODE>::STACK, address);
        if Modes::<OPCODE>::IS_SHORT {
            self.load_byte(Modes::<OPCODE>::STACK, address.wrapping_add(1) & mask);
        }
    }

    #[inline(always)]
    fn store<const OPCODE: u8>(&mut self, address: u16, mask: u16, value: u16) {
        if Modes::<OPCODE>::IS_SHORT {
            self.store_byte(address, (value >> 8) as u8);
            self.store_byte(address.wrapping_add(1) & mask, value as u8);
        } else {
            self.store_byte(address, value as u8);
        }
    }
}
