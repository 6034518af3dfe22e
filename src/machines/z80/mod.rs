//! The Z80 and its relatives, in the language of z88dk's z80asm.

mod isa;
