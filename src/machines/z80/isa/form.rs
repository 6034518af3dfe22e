//! Every way that an operand can be written, as a small number: `a`, `nz`, `(hl)`, `(ix+?)`, where `?` is an
//! expression.

use std::fmt;

use super::text::{List, Text};
use crate::syntax::{Keyword, KeywordMap};

const REGISTERS: &str = "b c d e h l a f i r m ixh ixl iyh iyl af bc de hl sp ix iy psw mb \
    iir eir htr jk ip su xpc lxpc bcde jkhl pw px py pz dehl xp yp zp pp xix yiy ahl";
/// Conditions, and the marks of the KC160's block instructions. They are ordinary names in any other place.
const FREE_WORDS: &str = "nz z nc po pe p ne eq geu ltu nv v gtu leu lz lo gt lt ge le k nk x5 nx5 of x xy";
/// Mnemonics that can stand within `ld`, as in `ld b,rlc (ix+1)`.
const OPERATIONS: &str = "rlc rrc rl rr sla sra sll sli sls srl res set and xor or";
/// Names that are operands only in brackets.
const STEPPING: &str = "hli hld";
const TAKE_PRIMES: &str = "b c d e h l a af bc de hl jk bcde jkhl pw px py pz";
const WITH_EXPRESSIONS: &str =
    "? (?) (hl+?) (sp+?) (ix+?) (iy+?) (pw+?) (px+?) (py+?) (pz+?) hl+? sp+? ix+? iy+? pw+? px+? py+? pz+?";
const TAKE_PAGES: &str = "bc de hl sp ix iy";

/// What stands round a name.
#[derive(Clone, Copy)]
pub enum Shape {
    Memory,
    MemoryDisplaced,
    MemoryThenUp,
    MemoryThenDown,
    MemoryPlusA,
    MemoryPlusBc,
    MemoryPlusHl,
    Displaced,
    PlusDe,
    PlusHl,
    PlusIx,
    PlusIy,
}

/// Each shape's spelling, with `_` for the name, and the names that it is known with.
const SHAPES: [(Shape, &str, &str); 12] = [
    (Shape::Memory, "(_)", "bc de hl sp ix iy c pw px py pz jkhl hli hld"),
    (Shape::MemoryDisplaced, "(_+?)", "hl sp ix iy pw px py pz"),
    (Shape::MemoryThenUp, "(_+)", "bc de hl"),
    (Shape::MemoryThenDown, "(_-)", "bc de hl"),
    (Shape::MemoryPlusA, "(_+a)", "ix iy"),
    (Shape::MemoryPlusBc, "(_+bc)", "pw px py pz"),
    (Shape::MemoryPlusHl, "(_+hl)", "sp htr pw px py pz"),
    (Shape::Displaced, "_+?", "hl sp ix iy pw px py pz"),
    (Shape::PlusDe, "_+de", "pw px py pz"),
    (Shape::PlusHl, "_+hl", "pw px py pz"),
    (Shape::PlusIx, "_+ix", "pw px py pz"),
    (Shape::PlusIy, "_+iy", "pw px py pz"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form(pub u8);

/// A page of the KC160's memory, as the prefix that selects it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    X = 0x40,
    Y = 0x49,
    A = 0x52,
    P = 0x5b,
    Z = 0x7f,
}

impl Page {
    /// With the pattern of a register on the page, and the register that holds the page.
    pub const ALL: [(Self, &str, &str); 5] = [
        (Self::X, "x_", "xp"),
        (Self::Y, "y_", "yp"),
        (Self::A, "a_", "a"),
        (Self::P, "p_", "pp"),
        (Self::Z, "z_", "zp"),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Register,
    FreeWord,
    Operation,
    Stepping,
}

/// What a single word means.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub form: Form,
    pub role: Role,
    pub is_primed: bool,
    /// As in `xhl`, whose form is `hl`.
    pub page: Option<Page>,
}

impl Name {
    #[inline]
    pub fn of(word: Keyword) -> Option<Self> {
        FORMS.names.get(word)
    }

    pub fn is_plain(self) -> bool {
        !self.is_primed && self.page.is_none()
    }

    /// What `-IXIY` makes of it.
    pub fn with_ix_iy_swapped(self) -> Self {
        const TWINS: [[Form; 2]; 3] = [
            [Form::spelled("ix"), Form::spelled("iy")],
            [Form::spelled("ixh"), Form::spelled("iyh")],
            [Form::spelled("ixl"), Form::spelled("iyl")],
        ];
        let Some(&[x, y]) = TWINS.iter().find(|twins| twins.contains(&self.form)) else { return self };
        let page = match self.page {
            Some(Page::X) => Some(Page::Y),
            Some(Page::Y) => Some(Page::X),
            other => other,
        };
        Self { form: if self.form == x { y } else { x }, page, ..self }
    }
}

struct Forms {
    spellings: List<Keyword, { Form::LIMIT }>,
    by_spelling: KeywordMap<Form, 512>,
    names: KeywordMap<Name, 512>,
    /// By a name's form, and a shape.
    shaped: [[Option<Form>; SHAPES.len()]; Form::LIMIT],
}

static FORMS: Forms = {
    let mut forms = Forms {
        spellings: List::new(Keyword::NONE),
        by_spelling: KeywordMap::new(&[]),
        names: KeywordMap::new(&[]),
        shaped: [[None; _]; _],
    };
    forms.spellings.push(Keyword::NONE);
    forms.add(Keyword::of(b"?"));
    forms.add(Keyword::of(b"(?)"));
    forms.add_names(REGISTERS, Role::Register);
    forms.add_names(FREE_WORDS, Role::FreeWord);
    forms.add_names(OPERATIONS, Role::Operation);
    forms.add_names(STEPPING, Role::Stepping);
    forms.add_variants(TAKE_PRIMES, "_'", None);
    let mut index = 0;
    while index < Page::ALL.len() {
        forms.add_variants(TAKE_PAGES, Page::ALL[index].1, Some(Page::ALL[index].0));
        index += 1;
    }
    index = 0;
    while index < SHAPES.len() {
        forms.add_shape(SHAPES[index].0, SHAPES[index].1, SHAPES[index].2);
        index += 1;
    }
    forms
};

impl Forms {
    const fn add(&mut self, spelling: Keyword) -> Form {
        let form = Form(self.spellings.len as u8);
        self.spellings.push(spelling);
        self.by_spelling.insert(spelling, form);
        form
    }

    const fn add_names(&mut self, words: &'static str, role: Role) {
        let mut words = Text::new(words);
        while let Some(word) = words.next(b' ') {
            let form = self.add(word.keyword());
            self.names.insert(word.keyword(), Name { form, role, is_primed: false, page: None });
        }
    }

    /// Names for registers on a page or, without one, in the other set.
    const fn add_variants(&mut self, registers: &'static str, pattern: &'static str, page: Option<Page>) {
        let mut registers = Text::new(registers);
        while let Some(register) = registers.next(b' ') {
            let plain = self.names.get(register.keyword()).unwrap();
            self.names.insert(fill(pattern, register), Name { is_primed: page.is_none(), page, ..plain });
        }
    }

    const fn add_shape(&mut self, shape: Shape, pattern: &'static str, names: &'static str) {
        let mut names = Text::new(names);
        while let Some(name) = names.next(b' ') {
            let base = self.by_spelling.get(name.keyword()).unwrap();
            self.shaped[base.0 as usize][shape as usize] = Some(self.add(fill(pattern, name)));
        }
    }
}

/// `pattern` with `name` in the place of its `_`.
const fn fill(pattern: &'static str, mut name: Text) -> Keyword {
    let mut filled = List::<u8, 8>::new(0);
    let mut pattern = Text::new(pattern);
    while let Some(byte) = pattern.next_byte() {
        if byte != b'_' {
            filled.push(byte);
            continue;
        }
        while let Some(byte) = name.next_byte() {
            filled.push(byte);
        }
    }
    Keyword::of(&filled.items)
}

impl Form {
    pub const LIMIT: usize = 192;

    /// No operand.
    pub const ABSENT: Self = Self(0);
    pub const VALUE: Self = Self::spelled("?");
    pub const ADDRESS: Self = Self::spelled("(?)");

    pub fn all() -> impl Iterator<Item = Self> {
        (0..FORMS.spellings.len as u8).map(Self)
    }

    pub const fn of(spelling: Keyword) -> Option<Self> {
        FORMS.by_spelling.get(spelling)
    }

    pub const fn spelled(spelling: &str) -> Self {
        Self::of(Keyword::of(spelling.as_bytes())).unwrap()
    }

    pub const fn spelling(self) -> Keyword {
        FORMS.spellings.items[self.0 as usize]
    }

    #[inline]
    pub fn shaped(self, shape: Shape) -> Option<Self> {
        FORMS.shaped[usize::from(self.0)][shape as usize]
    }

    /// If the form is a single word.
    pub fn role(self) -> Option<Role> {
        Name::of(self.spelling()).map(|name| name.role)
    }

    pub fn has_expression(self) -> bool {
        const { FormSet::spelled(WITH_EXPRESSIONS) }.has(self)
    }

    /// Whether it is a register with a twin in the other set.
    pub fn takes_prime(self) -> bool {
        const { FormSet::spelled(TAKE_PRIMES) }.has(self)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.spelling().fmt(f)
    }
}

#[derive(Clone, Copy)]
pub struct FormSet([u64; 4]);

impl FormSet {
    pub const EMPTY: Self = Self([0; 4]);

    pub const fn spelled(spellings: &'static str) -> Self {
        let mut set = Self::EMPTY;
        let mut spellings = Text::new(spellings);
        while let Some(spelling) = spellings.next(b' ') {
            set.insert(Form::of(spelling.keyword()).unwrap());
        }
        set
    }

    pub const fn insert(&mut self, form: Form) {
        self.0[form.0 as usize / 64] |= 1 << (form.0 % 64);
    }

    #[inline]
    pub fn has(&self, form: Form) -> bool {
        self.0[usize::from(form.0) / 64] & 1 << (form.0 % 64) != 0
    }
}
