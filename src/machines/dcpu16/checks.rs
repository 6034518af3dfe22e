//! The DCPU-16's named errors and warnings.

use crate::analysis::checks as advice;

crate::source::checks! {
    /// A module defines a label twice, and it is used. Two with no word between them are spared. If allowed, the last
    /// definition counts.
    Error DUPLICATE_LABEL = "duplicate-label";
    /// A label is named `_end`, words follow it, and `_end` is used. If allowed, the label is ignored.
    Error END_LABEL = "end-label";
    /// In `raw` or `raw-le`, `.org` changes the address after words, the loader's too, and
    /// [does not pad](#origins). It is spared if a label stands just before it, or only zeros follow up to the next.
    Error LATE_ORIGIN = "late-origin";
    /// `add pc, N` or `sub pc, N`, with no label in N, misses the statement that it would reach with
    /// `--short-literals`. With that flag, it lands inside an instruction, and would reach a statement without.
    Error LONG_RELATIVE_JUMP = "long-relative-jump";
    /// In data that has a blank for a comma, a sign after a value has a blank before it and none after: `dat 4 -1 0`.
    /// If allowed, it adds or subtracts.
    Error LOOSE_SIGN = "loose-sign";
    /// A string of `.string`, `.asciz`, `.word` or their like holds one of C's escapes other than `\"`. If allowed, it
    /// is stored as it is spelt.
    Error PLAIN_ESCAPE = "plain-escape";
    /// An instruction that can go on is the last of its overlay, or the last before a change between overlay and
    /// resident. `rfi`, `hlt`, `hcf` and a write to PC are spared, unless they follow a test.
    Error RUNS_OFF_OVERLAY = "runs-off-overlay";
    /// With overlays, a label that is used ends its module, and so names a word in [another part of
    /// memory](dcpu16-gc-and-overlays.md#references-to-a-label-in-an-overlay).
    Error STRAYING_LABEL = "straying-label";
    /// A word that starts with `.` or `#` is no directive. If allowed, its line is dropped.
    Error UNKNOWN_DIRECTIVE = "unknown-directive";
    /// `push` is an instruction's only operand, as in `iag push`, where the CPU pops.
    Error WRONG_WAY_STACK = "wrong-way-stack";
    /// An instruction stores to a literal, as in `set 0x8000, 65`. One that takes `pop` is spared, and so are `sti` and
    /// `std`, which still step I and J.
    Warning DISCARDED_WRITE = "discarded-write";
    /// `.hidden` names no label of the module.
    Warning NOTHING_TO_HIDE = "nothing-to-hide";
    /// A label or constant is spelt like a register, and an operand that spells it is read as the register.
    Warning REGISTER_AS_NAME = "register-as-name";
    /// A test stands before a macro call that gives several instructions. Tests and then one instruction are spared.
    Warning SKIPS_ONE = "skips-one";
    shared crate::syntax::checks::TEXT_AS_VALUE, crate::link::areas::checks::LOST_DATA,
        advice::STACK_BALANCE, advice::UNREACHABLE, advice::UNUSED_LABEL;
}
