//! All that has reached a run from outside: what the user has done, and what the files and the calendar have answered.

use std::collections::VecDeque;
use std::io::ErrorKind;

use super::machine::{Moment, Progress};
use crate::host::FileKind;
use crate::run::expression::Store;
use crate::target::system::{Calendar, Event, Saved};

pub enum Act {
    Type(Vec<u8>),
    EndInput,
    Handle(Event),
    Store(Vec<Store>),
    /// The disks of a future that has been dropped.
    KeepMedia(Saved),
}

#[derive(Clone, PartialEq)]
pub enum Answer {
    Time(Calendar),
    Kind(Option<FileKind>),
    Entries(Vec<(String, FileKind)>),
    Bytes(Vec<u8>),
    Done,
    Failed(ErrorKind),
}

#[derive(Default)]
pub struct Journal {
    acts: VecDeque<(Moment, Act)>,
    forgotten_acts: usize,
    /// Each with the number of its question. It serves the questions after that too, so a program that reads the clock
    /// all the time adds one a second.
    answers: VecDeque<(u64, Answer)>,
    /// About how much memory it takes.
    pub bytes: usize,
}

impl Act {
    fn bytes(&self) -> usize {
        let held = match self {
            Self::Type(bytes) => bytes.len(),
            Self::Store(stores) => size_of_val(&stores[..]),
            Self::KeepMedia(saved) => saved.bytes,
            Self::EndInput | Self::Handle(_) => 0,
        };
        size_of::<(Moment, Self)>() + held
    }
}

impl Answer {
    fn bytes(&self) -> usize {
        let held = match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Entries(entries) => entries.iter().map(|entry| size_of_val(entry) + entry.0.len()).sum(),
            _ => 0,
        };
        size_of::<(u64, Self)>() + held
    }
}

impl Journal {
    pub fn act(&self, number: usize) -> Option<&(Moment, Act)> {
        self.acts.get(number - self.forgotten_acts)
    }

    pub fn add_act(&mut self, moment: Moment, act: Act) {
        self.bytes += act.bytes();
        self.acts.push_back((moment, act));
    }

    pub fn answer(&self, question: u64) -> Option<&Answer> {
        let later = self.answers.partition_point(|&(first, _)| first <= question);
        self.answers.get(later.checked_sub(1)?).map(|(_, answer)| answer)
    }

    pub fn add_answer(&mut self, question: u64, answer: &Answer) {
        if self.answers.back().is_none_or(|(_, last)| last != answer) {
            self.bytes += answer.bytes();
            self.answers.push_back((question, answer.clone()));
        }
    }

    /// Drops what a replay from `start` has no use for.
    pub fn forget_before(&mut self, start: &Progress) {
        let acts = self.acts.drain(..start.acts - self.forgotten_acts);
        self.bytes -= acts.map(|(_, act)| act.bytes()).sum::<usize>();
        self.forgotten_acts = start.acts;
        let stale = self.answers.partition_point(|&(first, _)| first <= start.contact.questions).saturating_sub(1);
        self.bytes -= self.answers.drain(..stale).map(|(_, answer)| answer.bytes()).sum::<usize>();
    }

    /// Drops what has come after `now`, and gives the acts among that.
    pub fn cut_after(&mut self, now: &Progress) -> Vec<Act> {
        let kept = self.answers.partition_point(|&(first, _)| first < now.contact.questions);
        self.bytes -= self.answers.drain(kept..).map(|(_, answer)| answer.bytes()).sum::<usize>();
        let acts = Vec::from_iter(self.acts.drain(now.acts - self.forgotten_acts..).map(|(_, act)| act));
        self.bytes -= acts.iter().map(Act::bytes).sum::<usize>();
        acts
    }
}
