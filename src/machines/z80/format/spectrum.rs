//! What the ZX Spectrum's ROM leaves in memory, when BASIC calls a program.

pub const PAGE: usize = 0x4000;
/// The ROM lies below this, and the screen starts here.
pub const RAM_START: usize = 0x4000;
pub const MEMORY: usize = 0x1_0000;
pub const USUAL_RAMTOP: u16 = 0x5d5b;
/// A lower one would put the stack among the system's variables.
pub const LOWEST_RAMTOP: u16 = 0x5d00;
/// The address of the ROM's main loop, and the mark at the bottom of the stack of `GO SUB`. It ends at RAMTOP.
pub const STACK: [u8; 4] = [0x03, 0x13, 0x00, 0x3e];

pub const ATTRIBUTES: std::ops::Range<usize> = 0x5800..0x5b00;
pub const BLACK_ON_WHITE: u8 = 0x38;
const ERROR_STACK_VARIABLE: usize = 0x5c3d;
const RAMTOP_VARIABLE: usize = 0x5cb2;

/// The system's variables and channels, where they are not zero.
#[rustfmt::skip]
const VARIABLES: [(usize, &[u8]); 5] = [
    (0x5c00, &[0xff, 0, 0, 0, 0xff, 0, 0, 0, 0, 0x14, 1, 0, 0, 0, 0, 0, 1, 0, 6, 0, 0x0b, 0, 1, 0, 1, 0, 6, 0, 0x10]),
    (0x5c37, &[0x3c, 0x40, 0x00, 0xff, 0xcc, 0x01]),
    (0x5c48, &[
        0x38, 0x00, 0x00, 0xcb, 0x5c, 0x00, 0x00, 0xb6, 0x5c, 0xb6, 0x5c, 0xcb, 0x5c, 0x00, 0x00, 0xca, 0x5c, 0xcc,
        0x5c, 0xcc, 0x5c, 0xcc, 0x5c, 0x00, 0x00, 0xce, 0x5c, 0xce, 0x5c, 0xce, 0x5c, 0x00, 0x92, 0x5c, 0x10, 0x02,
    ]),
    (0x5c7b, &[
        0x58, 0xff, 0x00, 0x00, 0x21, 0x5b, 0x00, 0x21, 0x17, 0x00, 0x40, 0xe0, 0x50, 0x21, 0x18, 0x21, 0x17, 0x01,
        0x38, 0x00, 0x38,
    ]),
    (0x5cb4, &[
        0xff, 0xff, 0xf4, 0x09, 0xa8, 0x10, 0x4b, 0xf4, 0x09, 0xc4, 0x15, 0x53, 0x81, 0x0f, 0xc4, 0x15, 0x52, 0xf4,
        0x09, 0xc4, 0x15, 0x50, 0x80, 0x80, 0x0d, 0x80,
    ]),
];

const GRAPHICS_START: usize = 0xff58;
/// The user's graphics start as the letters A to U. Each has eight rows, the top one first.
#[rustfmt::skip]
const GRAPHICS: [u64; 21] = [
    0x003c_4242_7e42_4200, 0x007c_427c_4242_7c00, 0x003c_4240_4042_3c00, 0x0078_4442_4244_7800,
    0x007e_407c_4040_7e00, 0x007e_407c_4040_4000, 0x003c_4240_4e42_3c00, 0x0042_427e_4242_4200,
    0x003e_0808_0808_3e00, 0x0002_0202_4242_3c00, 0x0044_4870_4844_4200, 0x0040_4040_4040_7e00,
    0x0042_665a_4242_4200, 0x0042_6252_4a46_4200, 0x003c_4242_4242_3c00, 0x007c_4242_7c40_4000,
    0x003c_4242_524a_3c00, 0x007c_4242_7c44_4200, 0x003c_403c_0242_3c00, 0x00fe_1010_1010_1000,
    0x0042_4242_4242_3c00,
];

pub fn stack_pointer(ramtop: u16) -> u16 {
    ramtop - (STACK.len() as u16 - 1)
}

/// All 64 KiB, with zeros for the ROM.
pub fn memory_after_start(ramtop: u16) -> Vec<u8> {
    let mut memory = vec![0; MEMORY];
    memory[ATTRIBUTES].fill(BLACK_ON_WHITE);
    let mut put = |address: usize, bytes: &[u8]| memory[address..][..bytes.len()].copy_from_slice(bytes);
    VARIABLES.into_iter().for_each(|(address, bytes)| put(address, bytes));
    put(GRAPHICS_START, GRAPHICS.map(u64::to_be_bytes).as_flattened());
    put(RAMTOP_VARIABLE, &ramtop.to_le_bytes());
    put(ERROR_STACK_VARIABLE, &stack_pointer(ramtop).to_le_bytes());
    put(stack_pointer(ramtop).into(), &STACK);
    memory
}
