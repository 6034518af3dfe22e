//! The commands that the README, the docs, the examples and `--help` show.
//!
//! A line that starts with `polyasm` must run, so a synopsis starts with `Usage:`. After a prompt, `$ polyasm`, the
//! rest of the block up to the next prompt is what the command prints, with `...` for lines that are left out.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{POLYASM, Sandbox, in_checkout};

/// The fence of commands that need their page's own files. [`crate::tutorial`] runs those.
pub const TRANSCRIPT: &str = "console";

fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    fs::read_dir(in_checkout("").join(folder)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

pub fn pages() -> Vec<(PathBuf, String)> {
    let manual = files_in("docs").into_iter().filter(|path| path.is_file());
    let paths = manual.chain([in_checkout("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn examples() -> Vec<PathBuf> {
    files_in("examples").iter().flat_map(files_in).collect()
}

fn sandbox_with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    for example in examples() {
        sandbox.write(example.strip_prefix(in_checkout("")).unwrap(), fs::read(&example).unwrap());
    }
    sandbox
}

/// The fenced and the indented ones, without their margin, but no [`TRANSCRIPT`].
fn code_blocks(page: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    for (index, part) in page.split("```").enumerate() {
        if index % 2 == 1 {
            let (fence, body) = part.split_once('\n').unwrap();
            blocks.extend((fence != TRANSCRIPT).then(|| body.to_owned()));
            continue;
        }
        let lines = Vec::from_iter(part.lines());
        for run in lines.split(|line| !line.is_empty() && !line.starts_with("    ")) {
            blocks.push(run.iter().map(|line| format!("{}\n", line.get(4..).unwrap_or_default())).collect());
        }
    }
    blocks
}

/// Runs the commands among `lines` from `folder` on, and gives their number.
fn run_all(sandbox: &Sandbox, folder: &Path, lines: &str) -> usize {
    let mut folder = sandbox.path(folder);
    let mut count = 0;
    let lines = lines.replace("\\\n", " ").replace("cargo run --", "polyasm");
    for (index, line) in lines.lines().map(str::trim).enumerate() {
        let typed = line.trim_start_matches("$ ");
        if let Some(inner) = typed.strip_prefix("cd ") {
            folder.push(inner);
        } else if typed.starts_with("polyasm ") {
            let words = shlex::split(typed.split(" > ").next().unwrap()).unwrap();
            let words = words[1..].iter().map(|word| word.replace("~/", "home/"));
            let output = sandbox.command(POLYASM).current_dir(&folder).args(words).output().unwrap();
            let printed = String::from_utf8([&*output.stdout, &*output.stderr].concat()).unwrap();
            if typed == line {
                assert!(output.status.success() && output.stderr.is_empty(), "`{typed}` said:\n{printed}");
            } else {
                let shown = lines.lines().skip(index + 1).take_while(|line| !line.starts_with("$ "));
                let shown = Vec::from_iter(shown).join("\n");
                assert!(abridges(shown.trim_end(), printed.trim_end()), "`{typed}` said:\n{printed}");
                assert_eq!(output.status.success(), !shown.starts_with("error"), "{typed}");
            }
            count += 1;
        }
    }
    count
}

pub fn abridges(shown: &str, whole: &str) -> bool {
    let Some((start, rest)) = shown.split_once("\n...") else { return shown == whole };
    whole.strip_prefix(start).is_some_and(|tail| {
        tail.char_indices().map(|(at, _)| at).chain([tail.len()]).any(|at| abridges(rest, &tail[at..]))
    })
}

#[test]
fn every_command_in_the_docs_runs_and_prints_what_they_show() {
    let mut count = 0;
    for (_, page) in pages() {
        let sandbox = sandbox_with_examples();
        count += code_blocks(&page).iter().map(|block| run_all(&sandbox, Path::new(""), block)).sum::<usize>();
    }
    assert!(count >= 25, "only {count} commands were found");
}

#[test]
fn the_examples_build_as_their_comments_say() {
    let sandbox = sandbox_with_examples();
    for machine in files_in("examples") {
        let texts: String = files_in(&machine).iter().map(|file| fs::read_to_string(file).unwrap()).collect();
        let folder = machine.strip_prefix(in_checkout("")).unwrap();
        assert!(run_all(&sandbox, folder, &texts.replace("\n;", "\n")) > 0, "no command in {}", folder.display());
    }
}

#[test]
fn each_help_is_short_and_has_examples_that_run() {
    let sandbox = Sandbox::new();
    // Two machines have a `hello.asm`, and the help means Audr32's.
    for example in examples().iter().filter(|path| !path.ends_with("nova/hello.asm")) {
        sandbox.write(example.file_name().unwrap(), fs::read(example).unwrap());
    }
    let overview = sandbox.succeed("polyasm --help");
    assert!(run_all(&sandbox, Path::new(""), &overview) > 0);
    let listed = overview.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for command in listed.filter_map(|line| line.split_whitespace().next()) {
        let help = sandbox.succeed(&format!("polyasm help {command}"));
        // `run` has all the flags of `build`.
        assert!(help.lines().count() <= if command == "run" { 130 } else { 100 }, "{help}");
        assert!(
            run_all(&sandbox, Path::new(""), &help) > 0 || ["lsp", "dap", "targets", "help"].contains(&command),
            "{help}"
        );
    }
}

#[test]
fn the_docs_name_every_flag_format_and_warning() {
    let sandbox = Sandbox::new();
    let docs = String::from_iter(pages().into_iter().map(|(_, page)| page));
    let in_name = |character: char| character.is_ascii_alphanumeric() || character == '-';
    let words = Vec::from_iter(docs.split(|character| !in_name(character)));
    let help = sandbox.succeed("polyasm run --help") + &sandbox.succeed("polyasm test --help");
    let targets = sandbox.succeed("polyasm targets");
    let flags = help.split(|character| !in_name(character)).filter(|word| word.starts_with("--") && *word != "--help");
    let lists = targets.lines().filter_map(|line| line.strip_prefix("  warnings").or(line.strip_prefix("  formats")));
    for name in flags.chain(lists.flat_map(|list| list.split(',')).filter_map(|item| item.split_whitespace().next())) {
        assert!(words.contains(&name), "no page names {name}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| heading.trim().to_lowercase().replace(' ', "-").replace(['.', ',', '`', ':'], "");
    for (path, page) in pages() {
        for link in page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().filter(|line| line.starts_with('#')).any(|line| anchor(line.trim_matches('#')) == heading)
            };
            let is_sound = link.contains("://") || (target.exists() && (heading.is_empty() || has_heading()));
            assert!(is_sound, "{}: {link}", path.display());
        }
    }
}
