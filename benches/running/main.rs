//! Times the emulators beside their peers, and the watchers and the test runner beside a plain run.
//!
//! `cargo bench --bench running -- FILE...` times the given Uxn `.rom` and CP/M `.com` files in place of ours.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

const POLYASM: &str = env!("CARGO_BIN_EXE_polyasm");
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/running");
const SCRATCH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/running");
const MOST_ROUNDS: usize = 7;
/// No further round starts after so long.
const PATIENCE: Duration = Duration::from_secs(40);

/// Commands that do the same work. The first is a plain run of polyasm.
struct Race {
    title: String,
    entrants: Vec<Entrant>,
    /// Each must print this.
    answer: &'static str,
}

struct Entrant {
    name: &'static str,
    words: Vec<String>,
}

impl Entrant {
    fn new(name: &'static str, program: &str, flags: &str, file: &str) -> Self {
        let words = [program].into_iter().chain(flags.split_whitespace()).chain([file]);
        Self { name, words: words.map(str::to_owned).collect() }
    }

    /// Gives the time and the output.
    fn run(&self) -> io::Result<(Duration, String)> {
        let start = Instant::now();
        let output =
            Command::new(&self.words[0]).args(&self.words[1..]).current_dir(SCRATCH).stdin(Stdio::null()).output()?;
        let time = start.elapsed();
        let has_failed = self.words[0] == POLYASM && !output.status.success();
        assert!(!has_failed, "{}: {}", self.words.join(" "), String::from_utf8_lossy(&output.stderr));
        Ok((time, String::from_utf8_lossy(&output.stdout).into_owned()))
    }
}

impl Race {
    fn of_source(source: &str, flags: &str, peer: Entrant, answer: &'static str) -> Self {
        let path = format!("{SOURCES}/{source}");
        let run = |name, more| Entrant::new(name, POLYASM, &format!("run {flags} {more}"), &path);
        let entrants = vec![
            run("polyasm", ""),
            peer,
            run("--check", "--check"),
            run("--coverage", "--coverage lines.info"),
            run("--profile", "--profile profile.txt"),
        ];
        Self { title: source.to_owned(), entrants, answer }
    }

    fn of_image(path: &Path) -> Self {
        let file = path.to_str().expect("the path is UTF-8");
        let (flags, peer, peer_flags) = match path.extension().and_then(|ending| ending.to_str()) {
            Some("rom") => ("run -t uxn --image", "uxncli", ""),
            // Without `-w`, it stops after 100 million cycles.
            Some("com") => ("run --image", "z88dk-ticks", "-w 1000"),
            _ => panic!("{file} is neither a .rom nor a .com"),
        };
        let entrants = vec![Entrant::new("polyasm", POLYASM, flags, file), Entrant::new(peer, peer, peer_flags, file)];
        Self { title: file.to_owned(), entrants, answer: "" }
    }

    /// The entrants take turns, so that a change in the machine's load falls on all alike.
    fn hold(&self) -> io::Result<()> {
        let start = Instant::now();
        let mut best: Vec<Option<Duration>> = vec![None; self.entrants.len()];
        for _ in (0..MOST_ROUNDS).take_while(|_| start.elapsed() < PATIENCE) {
            for (entrant, best) in self.entrants.iter().zip(&mut best) {
                let (time, printed) = match entrant.run() {
                    Err(error) if error.kind() == ErrorKind::NotFound => continue,
                    outcome => outcome?,
                };
                assert!(printed.contains(self.answer), "{} printed {printed:?}", entrant.name);
                *best = Some(best.map_or(time, |best| best.min(time)));
            }
        }
        println!("{}", self.title);
        let plain = best[0].expect("polyasm has run");
        for (Entrant { name, .. }, best) in self.entrants.iter().zip(best) {
            match best {
                Some(time) => {
                    println!("  {name:<12}{:>9.3} s{:>7.2}", time.as_secs_f64(), time.div_duration_f64(plain))
                }
                None => println!("  {name:<12}is not on the PATH"),
            }
        }
        Ok(())
    }
}

fn build(source: &str, flags: &str) -> io::Result<()> {
    Entrant::new("build", POLYASM, &format!("build {flags}"), &format!("{SOURCES}/{source}")).run().map(drop)
}

fn own_races() -> io::Result<Vec<Race>> {
    build("sieve.z80", "-D ROUNDS=300 -o z80.bin")?;
    build("sieve.nova", "-t nova -D ROUNDS=600 -f tape -o nova.tap")?;
    build("sieve.tal", "-o uxn.rom")?;
    fs::write(format!("{SCRATCH}/z80.sim"), "set cpu z80\nset cpu noaltairrom\nload z80.bin 0\ngo 0\nquit\n")?;
    fs::write(format!("{SCRATCH}/nova.sim"), "load nova.tap\ngo\nquit\n")?;
    let peer = |program, file| Entrant::new(program, program, "", file);
    let multiply = vec![
        Entrant::new("polyasm", POLYASM, "run", &format!("{SOURCES}/multiply.z80")),
        Entrant::new("test", POLYASM, "test --jobs 1", &format!("{SOURCES}/multiply.test.toml")),
    ];
    Ok(vec![
        Race::of_source("sieve.z80", "-D ROUNDS=300 --console-port 17", peer("altairz80", "z80.sim"), "991B"),
        Race::of_source("sieve.nova", "-t nova -D ROUNDS=600", peer("dgnova", "nova.sim"), "056517"),
        Race::of_source("sieve.tal", "", peer("uxncli", "uxn.rom"), "B960"),
        Race { title: "multiply.z80".to_owned(), entrants: multiply, answer: "" },
    ])
}

fn main() -> io::Result<()> {
    fs::create_dir_all(SCRATCH)?;
    // Cargo adds `--bench`.
    let files = env::args().skip(1).filter(|word| !word.starts_with("--"));
    let files: Vec<PathBuf> = files.map(fs::canonicalize).collect::<io::Result<_>>()?;
    let races = if files.is_empty() { own_races()? } else { files.iter().map(|file| Race::of_image(file)).collect() };
    races.iter().try_for_each(Race::hold)
}
