//! The disassembler against the encoder, and cycle counts against an emulator that we did not write.

use rustzx_z80::{Z80, Z80Bus};

use super::search::variants;
use super::tables::Body;
use super::templates::Templates;
use super::*;
use crate::analysis::Reference;
use crate::object::Cycles;
use crate::source::{ChainId, Diagnostic, FileId, Result, Span};
use crate::syntax::{Kind, Token, punctuation};
use crate::target::decoder::Decoder;

const ORIGIN: i64 = 0x1000;

/// Enough of a lexer for what the disassembler writes.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(rest) = text.get(start..).filter(|rest| !rest.is_empty()) {
        let word_length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"$_'".contains(byte)).count();
        let length = word_length.max(1);
        let word = &rest[..length];
        let span = Span::start_of(FileId::from_raw(0), ChainId::ROOT).at(start..start + length);
        let number = word.strip_prefix('$').map_or_else(|| word.parse(), |hex| i64::from_str_radix(hex, 16));
        tokens.extend(match number {
            Ok(value) => Some(Token::new(Kind::Number, word.as_bytes(), span, value)),
            Err(_) if word_length > 0 => Some(Token::name(word.as_bytes(), span)),
            Err(_) => punctuation(word.as_bytes()).map(|(kind, _)| Token::new(kind, word.as_bytes(), span, 0)),
        });
        start += length;
    }
    tokens
}

/// Takes expressions of one number, which may have a sign and brackets.
#[derive(Default)]
struct Output(Vec<u8>, Searches);

impl<'s> Emitter<'s> for Output {
    const REFUSER_OF_SYNTHETICS: &'static str = "`-no-synth`";

    fn searches(&mut self) -> &mut Searches {
        &mut self.1
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn field(&mut self, class: Class, operand: Operand<'_, 's>) -> Result<()> {
        let value = match operand {
            Operand::Written(tokens, _) => self.constant(tokens)?,
            Operand::NextAddress(tokens) | Operand::NextDisplacement(tokens) => self.constant(tokens)? + 1,
            Operand::Routine(_) | Operand::End { .. } => 0,
        };
        let stored = match class {
            Class::J8 | Class::J16 => value - ORIGIN - (self.0.len() + class.size()) as i64,
            Class::U16Be => (value as u16).swap_bytes().into(),
            _ => value,
        };
        self.bytes(&stored.to_le_bytes()[..class.size()]);
        Ok(())
    }

    fn constant(&mut self, tokens: &[Token<'s>]) -> Result<i64> {
        let number = tokens.iter().find(|token| token.kind == Kind::Number).unwrap();
        Ok(if tokens[0].kind == Kind::Minus { -number.value } else { number.value })
    }

    fn label_end(&mut self, _: usize) {}

    fn wants_hints(&self) -> bool {
        false
    }

    fn grow(&mut self, _: u8, _: Growth) {}

    fn bracketed(&mut self, _: &[Token<'s>], brackets: Brackets) {
        panic!("{brackets:?}");
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        panic!("{}", diagnostic.message);
    }
}

fn assemble(cpu: Cpu, text: &str) -> (Vec<u8>, Option<Cycles>) {
    let mut out = Output::default();
    let cycles = encode(Mode::new(cpu), &tokens(text), false, &mut out);
    (out.0, cycles.unwrap_or_else(|error| panic!("{cpu}: {}", error.message)))
}

/// The text of an instruction, and the cycles that a listing shows for it.
pub fn listed_as(cpu: Cpu, decoder: &Z80Decoder, bytes: &[u8]) -> (String, Option<Cycles>) {
    let text = decoder.instruction(bytes, ORIGIN, [Some("$1010"), None]).unwrap();
    let cycles = assemble(cpu, &text).1;
    (text, cycles)
}

/// The bytes of every row that has bytes of its own, with each operand and prefix, and `value` in its fields.
pub fn native_encodings(cpu: Cpu, value: [u8; 4]) -> Vec<Vec<u8>> {
    let rows = tables::rows_in_order().filter(|(_, row)| row.cpus.meets(cpu.as_set()));
    let mut all = Vec::new();
    for (mnemonic, row) in rows.filter(|(_, row)| matches!(row.body, Body::Bytes(_))) {
        let prefixed =
            variants::of_row(mnemonic, row).into_iter().flat_map(|plain| variants::prefixed(plain, row, cpu));
        for code in prefixed.filter_map(|instruction| instruction.encode(Mode::new(cpu))) {
            for (_, code) in code.with_each_constant() {
                let mut bytes = code.bytes().to_vec();
                for hole in code.holes() {
                    bytes[hole.range()].copy_from_slice(&value[..hole.class.size()]);
                }
                all.push(bytes);
            }
        }
    }
    all
}

#[test]
fn every_native_instruction_comes_back_as_text_that_gives_its_bytes() {
    let strict = ["8085_strict", "vm1_strict", "z80_strict"].map(|name| Cpu::named(name).unwrap());
    for cpu in Cpu::models().chain(strict) {
        let decoder = Templates::new(cpu);
        let mut all =
            [[0x00, 0xff, 0x12, 0x34], [0x85, 0x21, 0xfe, 0xdc]].map(|value| native_encodings(cpu, value)).concat();
        all.sort_unstable();
        all.dedup();
        for bytes in all {
            let decoded =
                decoder.decode(&bytes, ORIGIN).unwrap_or_else(|| panic!("{cpu}: {bytes:02x?} is not decoded"));
            let text = decoded.text(None);
            assert_eq!((assemble(cpu, &text).0, decoded.size), (bytes.clone(), bytes.len()), "{cpu}: {text}");
        }
    }
}

#[test]
fn the_makers_spelling_is_preferred() {
    let text = |cpu, bytes: &[u8]| Some(Templates::new(Cpu::named(cpu)?).decode(bytes, ORIGIN)?.text(None));
    for (cpu, bytes, wanted) in [
        ("z80", &[0xdd, 0xcb, 0xfe, 0x4e][..], "bit 1,(ix-2)"),
        ("z80", &[0xcb, 0x30], "sll b"),
        ("z80", &[0xff], "rst $38"),
        ("8080", &[0x7e], "mov a,m"),
        ("8080", &[0xc3, 0x34, 0x12], "jmp $1234"),
        ("8080", &[0xf2, 0x34, 0x12], "jp p,$1234"),
        ("gbz80", &[0x2a], "ld a,(hl+)"),
        ("ez80", &[0xa0], "and a,b"),
        ("kc160", &[0x40, 0x3a, 0x34, 0x12], "ld a,(xp:$1234)"),
        ("r2ka", &[0xd3, 0x76, 0x7e], "ioi altd ld a,(hl)"),
    ] {
        assert_eq!(text(cpu, bytes).as_deref(), Some(wanted));
    }
    // Cut short, and a second encoding of `ld hl,(0)`.
    assert_eq!((text("z80", &[0xc3, 0]), text("z80", &[0xed, 0x6b, 0, 0])), (None, None));
}

#[test]
fn a_label_can_stand_for_a_target() {
    let jump = Templates::new(Cpu::Z80).decode(&[0x20, 0xfe], ORIGIN).unwrap();
    assert_eq!((jump.reference, jump.text(Some("wait"))), (Some(Reference::Code(ORIGIN)), "jr nz,wait".into()));
}

/// Holds some code and otherwise zeros, and counts cycles.
struct Clock<'c> {
    code: &'c [u8],
    cycles: usize,
}

impl Z80Bus for Clock<'_> {
    fn read_internal(&mut self, address: u16) -> u8 {
        self.code.get(usize::from(address)).copied().unwrap_or(0)
    }
    fn wait_mreq(&mut self, _: u16, cycles: usize) {
        self.cycles += cycles;
    }
    fn wait_no_mreq(&mut self, _: u16, cycles: usize) {
        self.cycles += cycles;
    }
    fn wait_internal(&mut self, cycles: usize) {
        self.cycles += cycles;
    }
    fn read_io(&mut self, _: u16) -> u8 {
        self.cycles += 4;
        0
    }
    fn write_io(&mut self, _: u16, _: u8) {
        self.cycles += 4;
    }
    fn read_interrupt(&mut self) -> u8 {
        0
    }
    fn int_active(&self) -> bool {
        false
    }
    fn nmi_active(&self) -> bool {
        false
    }
    fn write_internal(&mut self, _: u16, _: u8) {}
    fn reti(&mut self) {}
    fn halt(&mut self, _: bool) {}
    fn pc_callback(&mut self, _: u16) {}
}

/// The longest and the shortest time that `code` takes, over states in which each condition holds and fails.
fn measure(code: &[u8], steps: usize) -> Option<Cycles> {
    let times = [(0x0100, 0x0001), (0x01ff, 0x0101), (0x0100, 0x0202)].map(|(af, bc)| {
        let mut cpu = Z80::default();
        let mut clock = Clock { code, cycles: 0 };
        cpu.regs.set_af(af);
        cpu.regs.set_bc(bc);
        cpu.regs.set_hl(0x4000);
        (0..steps).for_each(|_| cpu.emulate(&mut clock));
        clock.cycles as u16
    });
    Some(Cycles { taken: times.into_iter().max()?, not_taken: times.into_iter().min()? })
}

#[test]
fn cycle_counts_are_those_of_an_emulator() {
    let decoder = Templates::new(Cpu::Z80);
    for bytes in native_encodings(Cpu::Z80, [0x20; 4]) {
        let text = decoder.decode(&bytes, ORIGIN).unwrap().text(None);
        assert_eq!(assemble(Cpu::Z80, &text).1, measure(&bytes, 1), "{text}");
    }
    for (text, steps) in [("ld de,(hl)", 4), ("neg hl", 9), ("jp (bc)", 2), ("ret eq", 1)] {
        let (bytes, cycles) = assemble(Cpu::Z80, text);
        assert_eq!(cycles, measure(&bytes, steps), "{text}");
    }
}

#[test]
fn a_synthetic_that_skips_steps_or_calls_a_routine_has_no_cycle_count() {
    for text in ["jp gtu,0", "jp leu,0", "bool hl", "add hl,a"] {
        assert_eq!(assemble(Cpu::Z80, text).1, None, "{text}");
    }
}
