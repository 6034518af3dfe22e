//! The Z80 family's named errors and warnings.

use crate::analysis::checks as advice;
use crate::link::areas::checks::{CROSS_BANK, LOST_DATA};

crate::source::checks! {
    /// `jp N` or `cp N` in a source that has `jmp` and no `ld`, on a CPU that is not strict. Intel means "if
    /// positive", and Zilog a plain jump or a comparison.
    Error AMBIGUOUS_JUMP = "ambiguous-jump";
    /// An operand in brackets cannot read memory, and is a label of this source (`ld b,(count)`) or would read memory
    /// on the Z80 (`ld sp,(N)` on the 8080).
    Error BRACKETED_ADDRESS = "bracketed-address";
    /// Classic: a macro gets more arguments than it has parameters.
    Error EXTRA_ARGUMENTS = "extra-arguments";
    /// Classic: `IFDEF` or `IFNDEF` names a symbol that is defined above, and is no define.
    Error IFDEF_SYMBOL = "ifdef-symbol";
    /// `ORG` comes after bytes of its section. Or two objects have bytes in a section, and give it different origins.
    Error LATE_ORIGIN = "late-origin";
    /// A literal, or the value of a symbol, a condition or a constant operand, is outside -2^31 to 2^32-1.
    Error LONG_NUMBER = "long-number";
    /// A label that nothing uses or exports spells a statement that needs no operand, and has a blank before its colon
    /// or a statement after it: `nop : ret`, `di:halt`.
    Error MNEMONIC_AS_LABEL = "mnemonic-as-label";
    /// `-R`, `+zx` or `+zx81` overrides the origin of a section that has bytes, other than the first.
    Error MOVED_SECTION = "moved-section";
    /// In ADL mode, a synthetic instruction works on 16 of a pair's 24 bits (`ld hl,de`), or moves 3 bytes and steps
    /// by 2. One with the suffix `.s` is spared.
    Error NARROW_SYNTHETIC = "narrow-synthetic";
    /// The origin is known, and a condition or a constant operand [would differ with addresses](#addresses-and-offsets)
    /// for offsets: `defs $208-$` under `org $200`.
    Error OFFSET_AS_ADDRESS = "offset-as-address";
    /// Classic: a byte is [written where one was](z80-classic-output.md#overlaps).
    Error OVERLAP = "overlap";
    /// Classic: a byte lies past `$ffff`, in a program with no device.
    Error PAST_64K = "past-64k";
    /// The bytes that follow an origin run over the end of its 64 KiB, or 16 MiB on `ez80`.
    Error PAST_MEMORY = "past-memory";
    /// A `jr` or `djnz` that the CPU lacks, and so is longer, lies between a jump to `$+N` or `$-N` and its target.
    Error RESIZED_JUMP = "resized-jump";
    /// A 48K snapshot must keep its entry at `$4000`, and the program has a byte there.
    Error SNAPSHOT_STACK = "snapshot-stack";
    /// Where a `DEFL` name is used, an operator binds into its text and changes the value, or a `$` in it has moved.
    Error TEXT_AS_VALUE = "text-as-value";
    /// Classic: `sub a,x` or `xor a,x`, which sjasmplus reads as [a list](z80-classic.md#instructions) that clears A first.
    Error TWO_INSTRUCTIONS = "two-instructions";
    /// Classic: sjasmplus and pasmo [give different bytes](z80-classic.md#two-readings).
    Error TWO_READINGS = "two-readings";
    /// Classic: a mnemonic or a macro stands alone in column 1, where sjasmplus reads a label and pasmo a statement.
    Error UNINDENTED_WORD = "unindented-word";
    /// `IF` or `ELIF` depends on a name that has no value until the link: an `EXTERN`, or one that is defined by an
    /// address or a later name. A name that is not yet defined counts as 0, and is spared.
    Error UNKNOWN_IN_CONDITION = "unknown-in-condition";
    /// Under `-R`, a field that the header cannot correct would differ at another address: `ld a,tab&255`.
    Error UNRELOCATABLE = "unrelocatable";
    /// A value does not fit its [byte, displacement or word](z80-instructions.md#ranges).
    Error VALUE_RANGE = "value-range";
    /// On the Game Boy, `ldh` or `($FF00+N)` has an address outside FF00 to FFFF. An offset from 0 to FF is spared,
    /// unless it is a bare label.
    Error WRONG_PAGE = "wrong-page";

    /// Any other operand in brackets can only be a value, as in `cp (5)`.
    Warning BRACKETED_VALUE = "bracketed-value";
    /// The format `raw` leaves the output empty, beside a file for each section that has an origin. The front door is
    /// spared.
    Warning EMPTY_OUTPUT = "empty-output";
    /// Classic: `EXPORT`, `LABELSLIST`, `BPLIST` or `SETBP`, whose files are not written.
    Warning IGNORED_DIRECTIVE = "ignored-directive";
    /// `-R`, `+zx` or `+zx81` overrides the origin of the first section that has bytes. Or an object's origin overrides
    /// a different `-r`.
    Warning IGNORED_ORIGIN = "ignored-origin";
    /// The program has overwritten a snapshot's usual stack, so SP is `$4000` or `$6000`.
    Warning MOVED_STACK = "moved-stack";
    /// A byte that `value-range` spares is cut, and is no complement or high byte. A `CU.` operand fits its field but
    /// not the manual's range. `CALL_PKG` has a name that is 0.
    Warning ODD_VALUE = "odd-value";
    /// A label or a constant is spelt like a register, and an operand that spells it is read as the register:
    /// `r equ 5`, then `ld a,r`.
    Warning REGISTER_AS_NAME = "register-as-name";
    /// A section runs into the origin of another. Two with the same origin are banks, and are spared.
    Warning SECTION_OVERLAP = "section-overlap";
    /// Classic: bytes run over the end of a slot that `MMU` has marked with `w`.
    Warning SLOT_OVERFLOW = "slot-overflow";
    /// Classic: `cp a,x`, `and a,x`, `or a,x`, `sub a,a` or `xor a,a` as a list, whose first step changes no result.
    Warning SPARE_INSTRUCTION = "spare-instruction";
    /// Classic: a `\` in a string starts no escape.
    Warning UNKNOWN_ESCAPE = "unknown-escape";
    /// The Next's DMA lacks a feature that a `DMA.` directive asks for.
    Warning UNSUPPORTED_DMA = "unsupported-dma";
    /// `#warning TEXT`, or the classic `.WARNING`.
    Warning USER = "user";
    /// Classic: a value is cut, in one of [three idioms](z80-classic.md#ranges).
    Warning WRAPPED_VALUE = "wrapped-value";
    /// A `jr` could replace a `jp`, outside a table of jumps.
    Advice COULD_BE_SHORT = "could-be-short";
    /// `IF` counts a name as 0 that nothing defines, and [a near name](analysis.md#undefined-condition) is defined.
    Advice UNDEFINED_CONDITION = "undefined-condition";
    shared LOST_DATA, CROSS_BANK, advice::STACK_BALANCE, advice::UNREACHABLE, advice::UNUSED_LABEL;
}
