//! The Nova's named errors and warnings.

use crate::analysis::checks as advice;
use crate::link::areas::checks::LOST_DATA;
use crate::syntax::checks::{STRAY_QUOTE, TEXT_AS_VALUE};

crate::source::checks! {
    /// The segment is already longer than `.loc` asks. Equal is spared. If allowed, the `.loc` adds nothing.
    Error BACKWARD_LOC = "backward-loc";
    /// Two `.ent`, in any sources or objects, or two `.END` of `dg`, name different words. If allowed, the last counts.
    Error DUPLICATE_ENTRY = "duplicate-entry";
    /// Under `--trap-missing`, a `JMP` or `JSR` to `.+N`, `.-N` or `N, 1` crosses an instruction that
    /// [became several words](#missing-instructions). Spared: an N that is measured between labels.
    Error RESIZED_JUMP = "resized-jump";
    /// An instruction stands just before a `.pool` that holds words, or before the pool at the end of a source's text
    /// when a later input adds to text. Spared, unless they follow a skip: `JMP`, `HALT`, `RET` and `POPJ`, and `SKP`
    /// before a pool of one word.
    Error RUNS_INTO_POOL = "runs-into-pool";
    /// `@` goes through a label at 020 to 037, so the CPU steps it. Spared: a label below a `.loc` of page zero in its
    /// own input, and one that lies amid the page zero code that uses it, as in a bootstrap.
    Warning AUTO_INDEX = "auto-index";
    /// In `dg`, a name has no definition, and is taken for the only one that shares its first five characters.
    Warning FIVE_CHARACTERS = "five-characters";
    /// No dialect is chosen, and a source looks like `dg`, whose numbers are octal: it has no directive, no quoted text
    /// and no digit above 7, and it has numbers of several digits, none of which starts with 0. They stay decimal.
    Warning MAYBE_OCTAL = "maybe-octal";
    /// A number is over 65535, and is cut to 16 bits.
    Warning ODD_VALUE = "odd-value";
    /// A skip stands before a macro call that gives several instructions, and skips only the first.
    Warning SKIPS_ONE = "skips-one";
    shared TEXT_AS_VALUE, STRAY_QUOTE, LOST_DATA,
        advice::UNREACHABLE, advice::UNUSED_LABEL;
}
