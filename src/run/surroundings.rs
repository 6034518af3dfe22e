//! The world of a program that a user runs: a real console, a fenced folder and a clock.

use std::time::Duration;

use super::calendar::Clock;
use super::fence::Fence;
use crate::host::Folder;
use crate::target::system::{Calendar, Event, Input, Screen, World};

/// The user's end of a run.
pub trait Console {
    fn print(&mut self, byte: u8);

    fn print_error(&mut self, byte: u8);

    /// See [`World::peek_input`].
    fn peek_input(&mut self) -> Input;

    /// Drops the byte that has been peeked.
    fn advance(&mut self);

    /// See [`World::is_typed`].
    fn is_typed(&self) -> bool;

    /// Whether it can show a screen while the program runs.
    fn is_live(&self) -> bool;

    /// Called many times a second. Says whether the user wants the run to go on.
    fn check_in(&mut self) -> bool;

    /// The program has nothing to do until a key comes.
    fn wait(&mut self);

    /// Draws the screen, and waits until `elapsed` has passed since it last did. Gives what the user has done meanwhile.
    fn show(&mut self, screen: &Screen, elapsed: Duration) -> Vec<Event>;
}

pub struct Surroundings<'a> {
    pub console: &'a mut dyn Console,
    pub fence: Fence<'a>,
    clock: Clock,
    console_effects: u64,
}

impl<'a> Surroundings<'a> {
    pub fn new(console: &'a mut dyn Console, fence: Fence<'a>, clock: Clock) -> Self {
        Self { console, fence, clock, console_effects: 0 }
    }
}

impl World for Surroundings<'_> {
    fn print(&mut self, byte: u8) {
        self.console_effects += 1;
        self.console.print(byte);
    }

    fn print_error(&mut self, byte: u8) {
        self.console_effects += 1;
        self.console.print_error(byte);
    }

    fn peek_input(&mut self) -> Input {
        self.console.peek_input()
    }

    fn take_input(&mut self) -> Input {
        let input = self.console.peek_input();
        if let Input::Byte(_) = input {
            self.console_effects += 1;
            self.console.advance();
        }
        input
    }

    fn is_typed(&self) -> bool {
        self.console.is_typed()
    }

    fn effects(&self) -> u64 {
        self.console_effects + self.fence.changes
    }

    fn folder(&mut self) -> &mut dyn Folder {
        &mut self.fence
    }

    fn calendar(&mut self, seconds: u64) -> Calendar {
        self.clock.read(seconds)
    }
}
