//! The world of a program under the debugger. The present asks the real one and notes its answers; the past reads those.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::journal::{Answer, Journal};
use crate::host::{FileKind, Folder};
use crate::run::calendar::Clock;
use crate::run::fence::Fence;
use crate::run::testing::{MOST_OUTPUT, Scratch};
use crate::source::Sources;
use crate::target::system::{Calendar, Input, World};

/// The folder of the program.
pub enum Workplace<'a> {
    Real(Fence<'a>),
    /// What is written there is thrown away.
    Scratch(Scratch<'a>),
}

impl<'a> Workplace<'a> {
    /// `offered` is the folder of `--dir`.
    pub fn real(offered: Option<&Path>, sources: &'a Sources) -> Self {
        Self::Real(Fence::new(offered, Path::new(""), sources))
    }

    /// The program reads the host's files, and changes only its own view of them.
    #[cfg(feature = "playground")]
    pub fn scratch(sources: &'a Sources) -> Self {
        Self::Scratch(Scratch { real: Fence::new(None, Path::new(""), sources), changes: Default::default() })
    }

    fn folder(&mut self) -> &mut dyn Folder {
        match self {
            Self::Real(fence) => fence,
            Self::Scratch(scratch) => scratch,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Output,
    Error,
    /// A breakpoint's message or a warning: the debugger's own words.
    Log,
}

pub struct Outside<'a> {
    pub workplace: Workplace<'a>,
    clock: Clock,
    /// What the user has yet to be shown, in order.
    pub unshown: Vec<(Channel, Vec<u8>)>,
    /// All standard output. It is kept only for a test, which may expect it.
    pub transcript: Option<Vec<u8>>,
}

impl<'a> Outside<'a> {
    pub fn new(workplace: Workplace<'a>, clock: Clock, is_test: bool) -> Self {
        Self { workplace, clock, unshown: Vec::new(), transcript: is_test.then(Vec::new) }
    }

    pub fn show(&mut self, channel: Channel, bytes: &[u8]) {
        match self.unshown.last_mut() {
            Some((last, text)) if *last == channel => text.extend(bytes),
            _ => self.unshown.push((channel, bytes.to_vec())),
        }
    }

    /// The run now has a past in which it has printed only so many bytes.
    pub(super) fn take_back_to(&mut self, printed: usize) {
        if let Some(transcript) = &mut self.transcript {
            transcript.truncate(printed);
        }
    }
}

/// What a machine has had to do with the world so far.
#[derive(Clone, Default)]
pub struct Contact {
    /// Typed, and not yet taken.
    pub input: VecDeque<u8>,
    pub has_input_ended: bool,
    pub printed: usize,
    pub questions: u64,
    effects: u64,
}

pub struct Recorded<'r, 'a> {
    pub contact: &'r mut Contact,
    pub journal: &'r mut Journal,
    /// Absent in a replay.
    pub outside: Option<&'r mut Outside<'a>>,
    /// How often the user has kept the program waiting. A replay need not wait.
    pub vain_polls: u64,
}

impl Recorded<'_, '_> {
    fn ask(&mut self, question: impl FnOnce(&mut Outside) -> io::Result<Answer>) -> Answer {
        let number = self.contact.questions;
        self.contact.questions += 1;
        let Some(outside) = &mut self.outside else {
            return self.journal.answer(number).expect("the present has asked it too").clone();
        };
        let answer = question(outside).unwrap_or_else(|error| Answer::Failed(error.kind()));
        self.journal.add_answer(number, &answer);
        answer
    }

    fn change(&mut self, change: impl FnOnce(&mut dyn Folder) -> io::Result<()>) -> io::Result<()> {
        match self.ask(|outside| change(outside.workplace.folder()).map(|()| Answer::Done)) {
            Answer::Done => {
                self.contact.effects += 1;
                Ok(())
            }
            other => Err(failure(&other)),
        }
    }
}

fn failure(answer: &Answer) -> io::Error {
    if let Answer::Failed(kind) = *answer { kind.into() } else { ErrorKind::Other.into() }
}

impl World for Recorded<'_, '_> {
    fn print(&mut self, byte: u8) {
        self.contact.effects += 1;
        self.contact.printed = self.contact.printed.saturating_add(1);
        let Some(outside) = &mut self.outside else { return };
        outside.show(Channel::Output, &[byte]);
        if let Some(transcript) = outside.transcript.as_mut().filter(|transcript| transcript.len() <= MOST_OUTPUT) {
            transcript.push(byte);
        }
    }

    fn print_error(&mut self, byte: u8) {
        self.contact.effects += 1;
        if let Some(outside) = &mut self.outside {
            outside.show(Channel::Error, &[byte]);
        }
    }

    fn peek_input(&mut self) -> Input {
        match self.contact.input.front() {
            Some(&byte) => Input::Byte(byte),
            None if self.contact.has_input_ended => Input::Ended,
            None => {
                self.vain_polls += u64::from(self.outside.is_some());
                Input::NotYet
            }
        }
    }

    fn take_input(&mut self) -> Input {
        let input = self.peek_input();
        if self.contact.input.pop_front().is_some() {
            self.contact.effects += 1;
        }
        input
    }

    /// Input that has ended is all there, as a pipe's or a test's is.
    fn is_typed(&self) -> bool {
        !self.contact.has_input_ended
    }

    fn effects(&self) -> u64 {
        self.contact.effects
    }

    fn folder(&mut self) -> &mut dyn Folder {
        self
    }

    fn calendar(&mut self, seconds: u64) -> Calendar {
        match self.ask(|outside| Ok(Answer::Time(outside.clock.read(seconds)))) {
            Answer::Time(calendar) => calendar,
            _ => Calendar::default(),
        }
    }
}

impl Folder for Recorded<'_, '_> {
    fn kind(&mut self, name: &Path) -> Option<FileKind> {
        match self.ask(|outside| Ok(Answer::Kind(outside.workplace.folder().kind(name)))) {
            Answer::Kind(kind) => kind,
            _ => None,
        }
    }

    fn list(&mut self, name: &Path) -> io::Result<Vec<(String, FileKind)>> {
        match self.ask(|outside| outside.workplace.folder().list(name).map(Answer::Entries)) {
            Answer::Entries(entries) => Ok(entries),
            other => Err(failure(&other)),
        }
    }

    fn read_at(&mut self, name: &Path, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let answer = self.ask(|outside| {
            let length = outside.workplace.folder().read_at(name, offset, buffer)?;
            Ok(Answer::Bytes(buffer[..length].to_vec()))
        });
        match answer {
            Answer::Bytes(bytes) => io::Read::read(&mut &bytes[..], buffer),
            other => Err(failure(&other)),
        }
    }

    fn write_at(&mut self, name: &Path, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.change(|folder| folder.write_at(name, offset, bytes))
    }

    fn create(&mut self, name: &Path) -> io::Result<()> {
        self.change(|folder| folder.create(name))
    }

    fn create_folder(&mut self, name: &Path) -> io::Result<()> {
        self.change(|folder| folder.create_folder(name))
    }

    fn remove(&mut self, name: &Path) -> io::Result<()> {
        self.change(|folder| folder.remove(name))
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        self.change(|folder| folder.rename(from, to))
    }
}
