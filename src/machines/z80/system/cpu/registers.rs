//! The registers of all the CPUs that run. Each uses those that it has.

/// Indices of [`Registers::pairs`]. The first three are also the codes that opcodes give them.
pub const BC: usize = 0;
pub const DE: usize = 1;
pub const HL: usize = 2;
/// A has the low byte of a pair to itself, so that the code of any byte register leads to a pair and a half of it.
const A: usize = 3;
pub const SP: usize = 4;
pub const IX: usize = 5;
pub const IY: usize = 6;
/// The eZ80's stack pointer of 24 bits.
pub const LONG_SP: usize = 7;

/// The codes of byte registers in an opcode.
pub mod code {
    pub const B: u8 = 0;
    pub const C: u8 = 1;
    pub const D: u8 = 2;
    pub const E: u8 = 3;
    pub const H: u8 = 4;
    pub const L: u8 = 5;
    /// `(hl)` stands in the place of a register.
    pub const MEMORY: u8 = 6;
    pub const A: u8 = 7;
}

#[derive(Clone, Copy, Default, Hash)]
pub struct Registers {
    /// Each is written whole, even for one of its bytes. The host would stall on reading what it has stored in parts.
    pub pairs: [u32; 8],
    /// The Game Boy's flags lie as the Z80's do, and are moved only where a program sees them.
    pub flags: u8,
    pub pc: u32,
    /// BC', DE' and HL'.
    pub other_pairs: [u32; 3],
    pub other_a: u8,
    pub other_flags: u8,
    pub interrupt_page: u16,
    /// Counts opcode fetches. Its low seven bits are those of R.
    pub fetches: u8,
    /// Bit 7 of R, which only `ld r,a` changes.
    pub refresh_top: u8,
    /// The Z80's hidden address latch, which shows in two flags after `bit n,(hl)`.
    pub latch: u16,
    pub takes_interrupts: bool,
    pub interrupt_mode: u8,
    /// The 8085's, as `sim` sets them.
    pub interrupt_masks: u8,
    /// The eZ80 is in its mode of 24 bits.
    pub is_adl: bool,
    /// The eZ80's top byte for addresses of 16 bits.
    pub memory_base: u8,
}

impl Registers {
    #[inline(always)]
    pub fn a(&self) -> u8 {
        self.pairs[A] as u8
    }

    #[inline(always)]
    pub fn set_a(&mut self, value: u8) {
        self.pairs[A] = value.into();
    }

    #[inline(always)]
    pub fn byte(&self, code: u8) -> u8 {
        self.half(usize::from(code >> 1 & 3), code)
    }

    #[inline(always)]
    pub fn set_byte(&mut self, code: u8, value: u8) {
        self.set_half(usize::from(code >> 1 & 3), code, value);
    }

    /// The high byte of a pair for an even `code`, and the low byte for an odd one.
    #[inline(always)]
    pub fn half(&self, pair: usize, code: u8) -> u8 {
        (self.pairs[pair] >> shift_of(code)) as u8
    }

    #[inline(always)]
    pub fn set_half(&mut self, pair: usize, code: u8, value: u8) {
        let shift = shift_of(code);
        self.pairs[pair] = self.pairs[pair] & !(0xff << shift) | u32::from(value) << shift;
    }

    pub fn word(&self, pair: usize) -> u16 {
        self.pairs[pair] as u16
    }

    pub fn set_word(&mut self, pair: usize, value: u16) {
        self.pairs[pair] = value.into();
    }

    pub fn refresh(&self) -> u8 {
        self.refresh_top | self.fetches & 0x7f
    }

    pub fn set_refresh(&mut self, value: u8) {
        self.fetches = value;
        self.refresh_top = value & 0x80;
    }

    /// The stack pointer of the present mode.
    pub fn stack(&self) -> usize {
        if self.is_adl { LONG_SP } else { SP }
    }
}

#[inline(always)]
fn shift_of(code: u8) -> u8 {
    (!code & 1) * 8
}
