//! What is known of a cell of memory, as bits.

/// Something has loaded or written it, or it is the system's own.
pub const SET: u8 = 1;
/// The program was loaded here.
pub const PROGRAM: u8 = 1 << 1;
/// It is part of an instruction of the source.
pub const CODE: u8 = 1 << 2;
/// A labelled statement of data starts here.
pub const DATA: u8 = 1 << 3;
/// The system supplies a routine here.
pub const TRAP: u8 = 1 << 4;
/// A routine here returns at once.
pub const STUB: u8 = 1 << 5;
/// The run stops before an instruction here.
pub const STOP: u8 = 1 << 6;
/// A watched run has written it.
pub(super) const DIRTY: u8 = 1 << 7;
/// Those that a run can change for good.
pub const CHANGING: u8 = SET | TRAP;
