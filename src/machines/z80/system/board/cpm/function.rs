//! The numbers of the BDOS's functions.

pub const END_PROGRAM: u8 = 0;
pub const READ_KEY: u8 = 1;
pub const PRINT: u8 = 2;
/// It prints, reads a key or only looks for one, as E says.
pub const DIRECT_CONSOLE: u8 = 6;
pub const GET_IO_BYTE: u8 = 7;
pub const SET_IO_BYTE: u8 = 8;
pub const PRINT_STRING: u8 = 9;
pub const READ_LINE: u8 = 10;
pub const CONSOLE_STATUS: u8 = 11;
pub const GET_VERSION: u8 = 12;
pub const RESET_DISKS: u8 = 13;
pub const SELECT_DISK: u8 = 14;
pub const OPEN: u8 = 15;
pub const CLOSE: u8 = 16;
pub const SEARCH_FIRST: u8 = 17;
pub const SEARCH_NEXT: u8 = 18;
pub const DELETE: u8 = 19;
pub const READ: u8 = 20;
pub const WRITE: u8 = 21;
pub const MAKE: u8 = 22;
pub const RENAME: u8 = 23;
pub const GET_ACTIVE_DISKS: u8 = 24;
pub const GET_DISK: u8 = 25;
pub const SET_BUFFER: u8 = 26;
pub const GET_ALLOCATION: u8 = 27;
pub const PROTECT_DISK: u8 = 28;
pub const GET_PROTECTED_DISKS: u8 = 29;
pub const SET_ATTRIBUTES: u8 = 30;
pub const GET_DISK_PARAMETERS: u8 = 31;
/// It sets the user's number or gives it, as E says.
pub const USER: u8 = 32;
pub const READ_RANDOM: u8 = 33;
pub const WRITE_RANDOM: u8 = 34;
pub const GET_FILE_SIZE: u8 = 35;
pub const SET_RANDOM_RECORD: u8 = 36;
pub const RESET_SOME_DISKS: u8 = 37;
pub const WRITE_RANDOM_WITH_ZEROS: u8 = 40;

// These two are of later systems.
pub const FLUSH: u8 = 48;
pub const RETURN_CODE: u8 = 108;
