//! From tokens to an [`Instruction`]. An operand that is no known form is an expression, and is judged elsewhere.

use crate::machines::z80::isa::cpu::Mode;
use crate::machines::z80::isa::form::{Form, Name, Page, Role, Shape};
use crate::machines::z80::isa::prefix::{Prefixes, Suffix, Takes, Word};
use crate::machines::z80::isa::search::{Code, Instruction, Value};
use crate::machines::z80::isa::tables::{Change, OPERANDS, Slot};
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of};

/// The KC160's registers of 24 bits, which are also 16-bit registers on a page.
const WIDE_REGISTERS: [(Form, Form, Page); 3] = [
    (Form::spelled("xix"), Form::spelled("ix"), Page::X),
    (Form::spelled("yiy"), Form::spelled("iy"), Page::Y),
    (Form::spelled("ahl"), Form::spelled("hl"), Page::A),
];

pub struct Statement<'t, 's> {
    pub tokens: &'t [Token<'s>],
    pub mnemonic: &'t Token<'s>,
    pub instruction: Instruction,
    /// For each operand, the expression in it, if any.
    pub expressions: [&'t [Token<'s>]; OPERANDS],
    /// It was written with `$FF00+`.
    pub names_page: bool,
    swaps_ix_iy: bool,
    /// It has what no row can take, such as two pages.
    is_hopeless: bool,
}

impl<'t, 's> Statement<'t, 's> {
    /// A statement of at least one token, which is still to be [read](Self::read).
    #[inline]
    pub fn new(tokens: &'t [Token<'s>], mode: Mode) -> Self {
        let mnemonic = &tokens[0];
        let instruction = Instruction::new(mnemonic.keyword());
        Self {
            tokens,
            mnemonic,
            instruction,
            expressions: [&[]; _],
            names_page: false,
            swaps_ix_iy: mode.swaps_ix_iy,
            is_hopeless: false,
        }
    }

    #[inline]
    pub fn read(&mut self) -> Result<()> {
        let mut cursor = Cursor::over(self.tokens);
        cursor.expect(Kind::Name, "an instruction")?;
        while let Some(word) = Word::named(self.instruction.mnemonic) {
            cursor = self.add_word(word, cursor)?;
        }
        if cursor.peek_kind() == Some(Kind::Dot) {
            cursor = self.read_suffix(cursor)?;
        }
        if cursor.is_at_end() { Ok(()) } else { self.read_operands(cursor) }
    }

    #[cold]
    fn add_word(&mut self, word: Word, mut cursor: Cursor<'t, 's>) -> Result<Cursor<'t, 's>> {
        match &mut self.instruction.prefixes.words {
            [free @ None, _] => *free = Some(word),
            [Some(first), free @ None] if first.is_io() != word.is_io() => *free = Some(word),
            _ => {
                let message = format!("{} cannot follow the prefix before it", quoted(self.mnemonic.text));
                return Err(Diagnostic::error(self.mnemonic.span, message)
                    .help("an instruction takes one of `altd`, `alts` and `altsd`, and one of `ioi` and `ioe`"));
            }
        }
        self.mnemonic = cursor.expect(Kind::Name, "an instruction")?;
        self.instruction.mnemonic = self.mnemonic.keyword();
        Ok(cursor)
    }

    #[cold]
    fn read_suffix(&mut self, mut cursor: Cursor<'t, 's>) -> Result<Cursor<'t, 's>> {
        cursor.advance();
        let suffix = cursor.peek().and_then(|token| Suffix::named(token.keyword()));
        self.instruction.prefixes.suffix = Some(suffix.ok_or_else(|| cursor.expected("a suffix such as `lil`"))?);
        cursor.advance();
        Ok(cursor)
    }

    #[inline]
    fn read_operands(&mut self, mut cursor: Cursor<'t, 's>) -> Result<()> {
        for slot in 0..OPERANDS {
            if slot == 1 && self.read_operation(&mut cursor) {
                continue;
            }
            let rest = cursor.rest();
            let (operand, after) = rest.split_at(rest.iter().take_while(|token| token.kind != Kind::Comma).count());
            if operand.is_empty() {
                return Err(cursor.expected("an operand"));
            }
            self.instruction.forms[slot] = self.read_operand(slot, operand);
            let [comma, after @ ..] = after else { return Ok(()) };
            cursor = Cursor::after(comma, after);
        }
        self.is_hopeless = true;
        Ok(())
    }

    /// The mnemonic within `ld b,rlc (ix+1)` or `ld b,res 0,(ix+1)`, if there is one. No expression looks like that.
    #[inline]
    fn read_operation(&mut self, cursor: &mut Cursor) -> bool {
        if let [word, next, .., last] = cursor.rest()
            && word.kind == Kind::Name
            && last.kind == Kind::CloseParen
            && let Some(Name { form, role: Role::Operation, .. }) = Name::of(word.keyword())
            && (next.kind == Kind::OpenParen || cursor.rest().iter().any(|token| token.kind == Kind::Comma))
        {
            self.instruction.forms[1] = form;
            cursor.advance();
            return true;
        }
        false
    }

    #[inline]
    fn read_operand(&mut self, slot: usize, tokens: &'t [Token<'s>]) -> Form {
        let (form, plain) = match tokens {
            [word] => (self.read_word(slot, word), Form::VALUE),
            [open, inside @ .., _] if is_bracketed(tokens) => {
                (if open.kind == Kind::OpenParen { self.read_memory(slot, inside) } else { None }, Form::ADDRESS)
            }
            _ => (self.read_sum(slot, tokens), Form::VALUE),
        };
        form.unwrap_or_else(|| {
            self.set_expression(slot, tokens);
            plain
        })
    }

    #[inline]
    fn read_word(&mut self, slot: usize, word: &'t Token<'s>) -> Option<Form> {
        let name = self.name(word)?;
        match (name.role, name.page) {
            (Role::Register, None) => self.instruction.prefixes.primes |= u8::from(name.is_primed) << slot,
            (Role::Register, Some(page)) => {
                let is_alike =
                    |&(_, register, its_page): &(Form, Form, Page)| register == name.form && its_page == page;
                if let Some((wide, ..)) = WIDE_REGISTERS.into_iter().find(is_alike) {
                    return Some(wide);
                }
                self.is_hopeless |= slot != 0;
                self.set_page(page, Takes::PAGED_REGISTER);
            }
            (Role::FreeWord, _) if slot == 0 => self.set_expression(slot, std::slice::from_ref(word)),
            _ => return None,
        }
        Some(name.form)
    }

    /// What stands in round brackets, if it starts with a register.
    #[inline]
    fn read_memory(&mut self, slot: usize, inside: &'t [Token<'s>]) -> Option<Form> {
        let (base, rest) = inside.split_first()?;
        if let [colon, address @ ..] = rest
            && colon.kind == Kind::Colon
            && !address.is_empty()
        {
            let (page, ..) = Page::ALL.into_iter().find(|(.., register)| base.is_word(register))?;
            self.set_page(page, Takes::PAGED_MEMORY);
            self.set_expression(slot, address);
            return Some(Form::ADDRESS);
        }
        const INDEXED: [(Form, Shape); 3] = [
            (Form::spelled("a"), Shape::MemoryPlusA),
            (Form::spelled("bc"), Shape::MemoryPlusBc),
            (Form::spelled("hl"), Shape::MemoryPlusHl),
        ];
        let name = self.name(base)?;
        let form = match rest {
            [] => name.form.shaped(Shape::Memory),
            [sign] if sign.kind == Kind::Plus => name.form.shaped(Shape::MemoryThenUp),
            [sign] if sign.kind == Kind::Minus => name.form.shaped(Shape::MemoryThenDown),
            _ => self.read_offset(slot, name.form, rest, &INDEXED, Shape::MemoryDisplaced),
        }?;
        self.instruction.prefixes.primes |= u8::from(name.is_primed) << slot;
        if let Some(page) = name.page {
            self.set_page(page, Takes::PAGED_MEMORY);
        }
        Some(form)
    }

    /// `sp+4` or `pw+de`.
    #[inline]
    fn read_sum(&mut self, slot: usize, tokens: &'t [Token<'s>]) -> Option<Form> {
        const INDEXED: [(Form, Shape); 4] = [
            (Form::spelled("de"), Shape::PlusDe),
            (Form::spelled("hl"), Shape::PlusHl),
            (Form::spelled("ix"), Shape::PlusIx),
            (Form::spelled("iy"), Shape::PlusIy),
        ];
        let base = self.name(&tokens[0]).filter(|name| name.is_plain())?;
        self.read_offset(slot, base.form, &tokens[1..], &INDEXED, Shape::Displaced)
    }

    /// What follows the register `base`: plus one of the registers in `indexed`, or a displacement.
    fn read_offset(
        &mut self,
        slot: usize,
        base: Form,
        offset: &'t [Token<'s>],
        indexed: &[(Form, Shape)],
        displaced: Shape,
    ) -> Option<Form> {
        if let [sign, index] = offset
            && sign.kind == Kind::Plus
            && let Some(index) = self.name(index).filter(|name| name.is_plain())
            && let Some(&(_, shape)) = indexed.iter().find(|(register, _)| *register == index.form)
        {
            return base.shaped(shape);
        }
        let form = base.shaped(displaced).filter(|_| matches!(offset[0].kind, Kind::Plus | Kind::Minus))?;
        self.set_expression(slot, offset);
        Some(form)
    }

    #[inline]
    fn name(&self, token: &Token) -> Option<Name> {
        if token.kind != Kind::Name {
            return None;
        }
        let name = Name::of(token.keyword())?;
        Some(if self.swaps_ix_iy { name.with_ix_iy_swapped() } else { name })
    }

    #[inline]
    fn set_expression(&mut self, slot: usize, tokens: &'t [Token<'s>]) {
        self.expressions[slot] = tokens;
        self.instruction.values[slot] = Value::Written(slot as Slot, Change::None);
    }

    fn set_page(&mut self, page: Page, place: Takes) {
        self.is_hopeless |= self.instruction.prefixes.page.replace((page, place)).is_some();
    }

    /// The instruction, if it has no prefix of any kind.
    #[inline]
    pub fn plain_instruction(&self) -> Option<&Instruction> {
        (!self.is_hopeless && self.instruction.prefixes == Prefixes::default()).then_some(&self.instruction)
    }

    /// Encodes the statement into the empty `code`, if its operands can be taken as they look.
    #[inline]
    pub fn encode_plainly(&self, mode: Mode, code: &mut Code) -> Option<()> {
        if self.is_hopeless { None } else { self.instruction.encode_into(mode, code) }
    }

    /// The first way to read the statement that the CPU has, and its encoding.
    pub fn encode(&self, mode: Mode) -> Option<(Instruction, Code)> {
        let mut readings = (0..1 << OPERANDS).filter(|_| !self.is_hopeless).filter_map(|slots| self.reread(slots));
        readings.find_map(|reading| Some((reading, reading.encode(mode)?)))
    }

    /// The instruction with the second reading of each operand in `slots`, if they all have one: `(5)` may be a mere
    /// value, `z` a label, and `xix` the register IX on page X.
    fn reread(&self, slots: u8) -> Option<Instruction> {
        let mut instruction = self.instruction;
        let has_page = instruction.prefixes.page.is_some();
        for (slot, form) in instruction.forms.iter_mut().enumerate().filter(|(slot, _)| slots >> slot & 1 == 1) {
            if (*form == Form::ADDRESS && !has_page) || (slot == 0 && form.role() == Some(Role::FreeWord)) {
                *form = Form::VALUE;
            } else if slot == 0 && !has_page {
                let &(_, register, page) = WIDE_REGISTERS.iter().find(|(wide, ..)| wide == form)?;
                *form = register;
                instruction.prefixes.page = Some((page, Takes::PAGED_REGISTER));
            } else {
                return None;
            }
        }
        Some(instruction)
    }

    pub fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(span_of(self.tokens), message)
    }
}

/// Whether the first token opens a bracket that the last one closes.
#[inline]
pub fn is_bracketed(tokens: &[Token]) -> bool {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::OpenParen | Kind::OpenBracket => depth += 1,
            Kind::CloseParen | Kind::CloseBracket => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            let pair = (tokens[0].kind, token.kind);
            return index == tokens.len() - 1
                && matches!(pair, (Kind::OpenParen, Kind::CloseParen) | (Kind::OpenBracket, Kind::CloseBracket));
        }
    }
    false
}
