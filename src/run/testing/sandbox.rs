//! The world of a program under test: input that is given, output that is kept, and a calendar that stands still.

use super::scratch::{Changes, Scratch};
use crate::host::Folder;
use crate::run::fence::Fence;
use crate::target::system::{Calendar, Input, World};

/// No test spells out more, so what follows cannot change its verdict.
pub const MOST_OUTPUT: usize = 16 << 20;

pub struct Sandbox<'a> {
    input: &'a [u8],
    pub output: Vec<u8>,
    pub folder: Scratch<'a>,
    console_effects: u64,
}

impl<'a> Sandbox<'a> {
    pub fn new(real: Fence<'a>) -> Self {
        Self {
            input: &[],
            output: Vec::new(),
            folder: Scratch { real, changes: Changes::default() },
            console_effects: 0,
        }
    }

    /// For another run. `changes` are those that it starts with, and that the last run started with.
    pub fn start(&mut self, input: &'a [u8], changes: &Changes) {
        self.input = input;
        self.output.clear();
        if self.folder.changes.count != changes.count {
            self.folder.changes.clone_from(changes);
        }
    }
}

impl World for Sandbox<'_> {
    fn print(&mut self, byte: u8) {
        self.console_effects += 1;
        if self.output.len() <= MOST_OUTPUT {
            self.output.push(byte);
        }
    }

    fn print_error(&mut self, _byte: u8) {
        self.console_effects += 1;
    }

    fn peek_input(&mut self) -> Input {
        self.input.first().map_or(Input::Ended, |&byte| Input::Byte(byte))
    }

    fn take_input(&mut self) -> Input {
        let Some(&byte) = self.input.split_off_first() else { return Input::Ended };
        self.console_effects += 1;
        Input::Byte(byte)
    }

    fn effects(&self) -> u64 {
        self.console_effects + self.folder.changes.count
    }

    fn folder(&mut self) -> &mut dyn Folder {
        &mut self.folder
    }

    fn calendar(&mut self, _seconds: u64) -> Calendar {
        Calendar::at(0, 0)
    }
}
