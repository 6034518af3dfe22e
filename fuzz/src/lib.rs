//! What every fuzz target asks of polyasm, beyond no panic and no hang. All files are in memory, and no program starts.

use polyasm::{Build, Outcome, Target, fuzzing};

/// The Z80 has the most to try.
pub const TARGETS: &[Target] = &[Target::Uxn, Target::Dcpu16, Target::Nova, Target::Audr32, Target::Z80, Target::Z80];
/// Between the sources of one input. No language gives it a meaning.
const FILE_SEPARATOR: u8 = 0x1c;
/// Flags that make a build keep a trace, and so take its slower paths.
const VIEWS: &str = "--listing listing --map map --xref xref --line-map line-map";

/// The one of `choices` that the first byte picks, and the bytes after it.
pub fn choose<'a, T: Copy>(choices: &[T], input: &'a [u8]) -> (T, &'a [u8]) {
    let (&first, rest) = input.split_first().unwrap_or((&0, &[]));
    (choices[usize::from(first) % choices.len()], rest)
}

/// Up to three sources: `a` and `b` are inputs, and `c` is there for an include or a flag to name.
pub fn assemble(target: Target, flag_choices: &[&str], input: &[u8]) {
    let (flags, text) = choose(flag_choices, input);
    let mut sources = text.splitn(3, |&byte| byte == FILE_SEPARATOR);
    let mut build = Build::new(target).input("a", sources.next().unwrap_or_default());
    if let Some(second) = sources.next() {
        build = if target == Target::Uxn { build.file("b", second) } else { build.input("b", second) };
    }
    check(build.file("c", sources.next().unwrap_or_default()), flags);
}

/// A build gives files or else an error, and the same program with a trace as without.
pub fn check(build: Build, flags: &str) -> Outcome {
    let build = build.flags(["-o", "out"]).flags(flags.split_whitespace());
    let [plain, traced] = [fuzzing::run(&build), fuzzing::run(&build.flags(VIEWS.split(' ')))];
    for outcome in [&plain, &traced] {
        assert_eq!(outcome.files.is_empty(), has_error(outcome), "{:?}", outcome.diagnostics);
    }
    if !is_over_a_limit(&plain) && !is_over_a_limit(&traced) {
        assert_eq!(plain.program(), traced.program(), "{:?}", traced.diagnostics);
    }
    plain
}

/// Whatever `dis` prints must build. Gives the result, unless the source says that it will be another file.
pub fn go_round(
    target: Target,
    cpu: Option<&'static str>,
    origin: Option<u32>,
    file: &[u8],
    symbols: &[u8],
) -> Option<Vec<u8>> {
    let source = fuzzing::disassemble(target, cpu, origin, file, symbols)?;
    let command = source.lines().next().expect("the first line holds the command");
    let flags = command.split_whitespace().skip_while(|&word| word != "--target").skip(2).filter(|&word| word != ")");
    let outcome = fuzzing::run(&Build::new(target).flags(flags).flags(["-o", "out"]).input("a", source.as_str()));
    assert!(!has_error(&outcome) || is_over_a_limit(&outcome), "{source}\n{:?}", outcome.diagnostics);
    let has_caveat = source.lines().nth(1).is_some_and(|line| line.contains("That file"));
    outcome.program().filter(|_| !has_caveat).map(<[u8]>::to_vec)
}

fn has_error(outcome: &Outcome) -> bool {
    outcome.diagnostics.iter().any(|diagnostic| diagnostic.is_error)
}

fn is_over_a_limit(outcome: &Outcome) -> bool {
    outcome.diagnostics.iter().any(|diagnostic| diagnostic.message.contains("over the limit"))
}
