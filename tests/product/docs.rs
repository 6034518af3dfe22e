//! The commands that the README and the docs show for our examples.

use std::fs;

use crate::support::{Sandbox, in_checkout};

fn files_in(folder: &str) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    fs::read_dir(in_checkout(folder)).unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn each_machines_example_builds_as_the_docs_say() {
    let sandbox = Sandbox::new();
    for example in files_in("examples").flat_map(|machine| fs::read_dir(machine).unwrap()).map(|it| it.unwrap().path())
    {
        sandbox.write(example.strip_prefix(in_checkout("")).unwrap(), fs::read(&example).unwrap());
    }
    let pages: String =
        files_in("docs").chain([in_checkout("README.md")]).map(|page| fs::read_to_string(page).unwrap()).collect();
    let lines =
        pages.lines().map(|line| line.trim().trim_start_matches("$ ").replace("cargo run --release --", "polyasm"));
    let commands: Vec<_> = lines.filter(|line| line.starts_with("polyasm ") && line.contains("examples/")).collect();
    for command in &commands {
        sandbox.succeed(command);
    }
    for machine in files_in("examples") {
        let folder = format!("examples/{}/", machine.file_name().unwrap().display());
        assert!(commands.iter().any(|command| command.contains(&folder)), "no page builds anything in {folder}");
    }
}
