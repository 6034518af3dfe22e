//! The commands of `SAVENEX`.

use std::ops::RangeInclusive;

use super::files::{FileName, read_name};
use super::placement::device_for;
use super::saves::{ANY_BYTE, ANY_WORD, SavedFiles};
use crate::machines::z80::asm::classic::context::{BYTES_PER_STEP, Context};
use crate::machines::z80::asm::classic::expression::{read_optional, read_within};
use crate::machines::z80::asm::classic::memory::Family;
use crate::machines::z80::format::nex::{self, Nex, field};
use crate::machines::z80::format::spectrum::PAGE;
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, Kind, Token};

const ANY_BANK: RangeInclusive<i64> = 0..=nex::BANKS as i64 - 1;
const USUAL_STACK: u16 = 0xfffe;

/// An operand: its name, its range, and the field of the header that it goes into.
type Setting = (&'static str, RangeInclusive<i64>, usize);

const OPEN: &[Setting] = &[
    ("the entry", ANY_WORD, field::PC),
    ("the stack", ANY_WORD, field::SP),
    ("the bank", ANY_BANK, field::ENTRY_BANK),
];
const CORE: &[Setting] = &[
    ("the major version", 0..=15, field::CORE_VERSION),
    ("the minor version", 0..=15, field::CORE_VERSION + 1),
    ("the subminor version", ANY_BYTE, field::CORE_VERSION + 2),
];
const CFG: &[Setting] = &[
    ("the border", 0..=7, field::BORDER),
    ("the handle's address", ANY_WORD, field::FILE_HANDLE),
    ("the switch that keeps registers", 0..=1, field::KEEPS_REGISTERS),
    ("the switch for 2 MB", 0..=1, field::NEEDS_EXPANSION),
];
const BAR: &[Setting] = &[
    ("the switch for the bar", 0..=1, field::HAS_BAR),
    ("the colour", ANY_BYTE, field::BAR_COLOUR),
    ("the wait", ANY_BYTE, field::DELAY_BEFORE_START),
    ("the delay", ANY_BYTE, field::DELAY_AFTER_BANK),
];

pub struct NexFile {
    name: FileName,
    nex: Nex,
}

impl NexFile {
    /// Does one command. `OPEN` gives its entry, if it has one.
    pub fn read<'s>(
        open: &mut Option<Self>,
        entry: Option<u16>,
        saved: &mut SavedFiles,
        operands: &mut Cursor<'_, 's>,
        cx: &mut Context<'s>,
    ) -> Result<Option<u16>> {
        let word = operands.previous();
        if device_for(word, cx)?.model().family != Family::Next {
            return Err(Diagnostic::error(word.span, format!("{} needs `DEVICE ZXSPECTRUMNEXT`", quoted(word.text))));
        }
        let command = operands.expect(Kind::Name, "a command such as `OPEN`")?;
        if command.is_word("open") {
            if let Some(file) = open {
                return Err(Diagnostic::error(command.span, "a `.nex` file is open already")
                    .note(file.name.span, "it is this one"));
            }
            let file = open.insert(Self { name: read_name(operands)?, nex: Nex::new() });
            saved.replace(&file.name, &[])?;
            return file.start(entry, operands, cx);
        }
        let unopened = || Diagnostic::error(command.span, "no `.nex` file is open").help("`SAVENEX OPEN` comes first");
        let file = open.as_mut().ok_or_else(unopened);
        match &command.text.to_ascii_lowercase()[..] {
            b"core" => file?.set(CORE, 3, operands, cx)?,
            b"cfg" => file?.set(CFG, 1, operands, cx)?,
            b"bar" => file?.set(BAR, 2, operands, cx)?,
            b"bank" => file?.add_listed_banks(word, operands, cx)?,
            b"auto" => file?.add_used_banks(word, operands, cx)?,
            b"close" => open.take().ok_or_else(unopened)?.close(saved)?,
            _ => {
                let message = format!("polyasm does not support `SAVENEX` {}", quoted(command.text));
                return Err(Diagnostic::error(command.span, message));
            }
        }
        Ok(None)
    }

    fn start<'s>(
        &mut self,
        entry: Option<u16>,
        operands: &mut Cursor<'_, 's>,
        cx: &mut Context<'s>,
    ) -> Result<Option<u16>> {
        self.nex.set(field::PC, &entry.unwrap_or(0).to_le_bytes());
        self.nex.set(field::SP, &USUAL_STACK.to_le_bytes());
        if operands.eat(Kind::Comma).is_some() {
            self.set(OPEN, 1, operands, cx)?;
        }
        if read_optional(operands, 0..=3, "the version", cx)?.is_some_and(|version| !matches!(version, 0 | 2)) {
            return Err(Diagnostic::error(
                operands.previous().span,
                "polyasm does not support any version of the file but 2",
            ));
        }
        Ok(Some(self.nex.entry()).filter(|&entry| entry != 0))
    }

    /// The first `required` settings must be given.
    fn set<'s>(
        &mut self,
        settings: &[Setting],
        required: usize,
        operands: &mut Cursor<'_, 's>,
        cx: &mut Context<'s>,
    ) -> Result<()> {
        for (index, (what, range, field)) in settings.iter().enumerate() {
            if index > 0 && operands.eat(Kind::Comma).is_none() {
                return if index < required { Err(operands.expected(&format!("`,` and {what}"))) } else { Ok(()) };
            }
            let bytes = (read_within(operands, range.clone(), what, cx)? as u16).to_le_bytes();
            let size = if *range == ANY_WORD { 2 } else { 1 };
            self.nex.set(*field, &bytes[..size]);
        }
        Ok(())
    }

    fn add_listed_banks<'s>(
        &mut self,
        word: &Token,
        operands: &mut Cursor<'_, 's>,
        cx: &mut Context<'s>,
    ) -> Result<()> {
        loop {
            let bank = read_within(operands, ANY_BANK, "the bank", cx)?;
            self.nex.add_bank(bank, bank_of(word, bank, cx)?).ok_or_else(|| out_of_order(bank, operands))?;
            if operands.eat(Kind::Comma).is_none() {
                return Ok(());
            }
        }
    }

    fn add_used_banks<'s>(&mut self, word: &Token, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
        let left = Vec::from_iter(self.nex.banks_left());
        let mut chosen = &left[..];
        let index_of = |bank, banks: &[usize], operands: &Cursor| {
            banks.iter().position(|&left| left == bank).ok_or_else(|| out_of_order(bank, operands))
        };
        if !operands.is_at_end() {
            let first = read_within(operands, ANY_BANK, "the first bank", cx)?;
            chosen = &chosen[index_of(first, chosen, operands)?..];
        }
        if let Some(last) = read_optional(operands, ANY_BANK, "the last bank", cx)? {
            chosen = &chosen[..=index_of(last, chosen, operands)?];
        }
        cx.spend(chosen.len() * PAGE / BYTES_PER_STEP, word.span)?;
        for &bank in chosen {
            let bytes = bank_of(word, bank, cx)?;
            if bytes != [0; PAGE] {
                self.nex.add_bank(bank, bytes).expect("it is one of those that are left");
            }
        }
        Ok(())
    }

    pub fn close(self, saved: &mut SavedFiles) -> Result<()> {
        saved.replace(&self.name, &self.nex.into_bytes())
    }
}

fn bank_of<'c>(word: &Token, bank: usize, cx: &'c mut Context) -> Result<&'c [u8]> {
    Ok(&device_for(word, cx)?.bytes[bank * PAGE..][..PAGE])
}

fn out_of_order(bank: usize, operands: &Cursor) -> Diagnostic {
    Diagnostic::error(operands.previous().span, format!("it is too late for bank {bank}"))
        .help("a `.nex` file holds its banks in the order 5, 2, 0, 1, 3, 4, 6 and up")
}
