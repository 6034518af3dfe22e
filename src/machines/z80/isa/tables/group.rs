//! The classes of classes.txt: groups of operands, mnemonics or constants, each member with a code.

use crate::machines::z80::isa::form::{Form, FormSet};
use crate::machines::z80::isa::text::{List, Run, Text};
use crate::syntax::{Keyword, KeywordMap};

/// A named class, or a single form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group(u16);

#[derive(Clone, Copy)]
pub struct Member {
    pub word: Keyword,
    /// Absent for most mnemonics.
    pub form: Form,
    pub constant: Option<u8>,
    pub code: u8,
}

const CAPACITY: usize = Form::LIMIT + 176;

pub struct Groups {
    by_name: KeywordMap<Group, 512>,
    forms: [FormSet; CAPACITY],
    runs: List<Run, CAPACITY>,
    pub members: List<Member, 1024>,
}

pub static GROUPS: Groups = {
    let mut groups = Groups {
        by_name: KeywordMap::new(&[]),
        forms: [FormSet::EMPTY; _],
        runs: List::new(Run { start: 0, end: 0 }),
        members: List::new(Member { word: Keyword::NONE, form: Form::ABSENT, constant: None, code: 0 }),
    };
    while groups.runs.len < Form::LIMIT {
        let form = Form(groups.runs.len as u8);
        groups.add_member(Member { word: form.spelling(), form, constant: None, code: 0 });
        groups.runs.push(groups.members.since(groups.members.len - 1));
    }
    let mut text = Text::new(include_str!("classes.txt"));
    while let Some(line) = text.next_line() {
        groups.add_class(line);
    }
    groups
};

impl Groups {
    const fn add_member(&mut self, member: Member) {
        self.forms[self.runs.len].insert(member.form);
        self.members.push(member);
    }

    const fn add_class(&mut self, mut line: Text) {
        let name = line.cut(b' ');
        if self.by_name.insert(key(name), Group(self.runs.len as u16)).is_some() {
            name.reject();
        }
        let start = self.members.len;
        let mut code = 0;
        while let Some(mut entry) = line.next(b' ') {
            let mut spellings = entry.cut(b'=');
            if let Some(given) = entry.number(16) {
                code = given;
            }
            while let Some(spelling) = spellings.next(b'/') {
                let word = spelling.keyword();
                let constant = spelling.number(10);
                let form = match Form::of(word) {
                    Some(form) => form,
                    None if constant.is_some() => Form::VALUE,
                    None => Form::ABSENT,
                };
                self.add_member(Member { word, form, constant, code });
            }
            code += 1;
        }
        self.runs.push(self.members.since(start));
    }
}

/// A class's name without the digit that tells two uses apart.
const fn key(mut name: Text) -> Keyword {
    let mut packed = 0;
    let mut shift = 0;
    while let Some(byte) = name.next_byte() {
        if !matches!(byte, b'1' | b'2') {
            packed |= (byte as u64) << shift;
            shift += 8;
        }
    }
    Keyword::from_packed(packed)
}

impl Group {
    pub const ABSENT: Self = Self(Form::ABSENT.0 as u16);

    pub const fn single(form: Form) -> Self {
        Self(form.0 as u16)
    }

    pub const fn named(name: Text) -> Self {
        match GROUPS.by_name.get(key(name)) {
            Some(group) => group,
            None => name.reject(),
        }
    }

    pub const fn is(self, other: Self) -> bool {
        self.0 == other.0
    }

    pub const fn run(self) -> Run {
        GROUPS.runs.items[self.0 as usize]
    }

    pub const fn holds_constants(self) -> bool {
        GROUPS.members.items[self.run().start as usize].constant.is_some()
    }

    #[inline]
    pub fn has(self, form: Form) -> bool {
        GROUPS.forms[usize::from(self.0)].has(form)
    }

    #[inline]
    pub fn members(self) -> &'static [Member] {
        GROUPS.members.run(self.run())
    }

    #[inline]
    pub fn code_of(self, form: Form) -> u8 {
        self.members().iter().find(|member| member.form == form).map_or(0, |member| member.code)
    }

    pub fn with_code(self, code: u8) -> Option<&'static Member> {
        self.members().iter().find(|member| member.code == code)
    }
}
