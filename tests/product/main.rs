//! Tests that need more than a `.cases` file can say: emulators, other readers, random programs.

#[path = "../support/mod.rs"]
mod support;

mod analysis;
mod audr32;
mod command_line;
mod dap;
mod dcpu16_emulator;
mod dcpu16_overlays;
mod dcpu16_random;
mod dis;
mod docs;
#[cfg(unix)]
mod faults;
mod first_release;
mod formats;
mod inspect;
mod layers;
mod limits;
mod listings;
mod lsp;
mod nova;
mod project_file;
mod running;
mod saved_files;
mod testing;
mod tutorial;
mod uxn;
mod watch;
mod z80;
mod z80_known_lines;
mod z80_repeats;
mod z80_routines;
