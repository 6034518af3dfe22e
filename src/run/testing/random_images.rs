//! Any bytes at all as a program, for a test here and for the fuzzer.

use super::sandbox::Sandbox;
use crate::machines::MachineRunFlags;
use crate::run::engine::{Bounds, End, run_unattended};
use crate::run::fence::Fence;
use crate::run::session::start_watching;
use crate::source::{Diagnostics, Sources};
use crate::target::Target;
use crate::target::system::{Boot, Origin, System};

const CYCLES: u64 = 20_000;
const INPUT: &[u8] = b"a line\nand more";

/// Nothing if the image does not fit, or the CPU does not go with the system.
pub fn boot(
    target: &Target,
    system: &'static str,
    cpu: &'static str,
    image: &[u8],
    sources: &Sources,
) -> Option<Box<dyn System>> {
    let mut flags = MachineRunFlags::default();
    let flags = flags.of(target);
    let raw = target.all_formats().find(|format| format.name == "raw").expect("every target has raw images");
    let origin =
        [("cpm", 0x100), ("zx48", 0x8000)].into_iter().find(|&(name, _)| name == system).map(|(_, origin)| origin);
    let program = flags.decode(image, raw, cpu, origin).ok()?;
    let boot = Boot {
        program: &program,
        system: Some(system),
        entry: None,
        arguments: &[b"a.txt".to_vec()],
        has_frames: true,
    };
    flags.boot(&boot, &mut Diagnostics::new(sources)).ok()
}

/// Runs an image plainly, watched, and watched again after a rewind. Panics unless all three end alike.
pub fn run_three_ways(target: &Target, system: &'static str, cpu: &'static str, image: &[u8]) {
    let sources = Sources::default();
    let Some(loaded) = boot(target, system, cpu, image, &sources) else { return };
    let run = |system: &mut dyn System| -> (End, u64, Vec<u32>, Vec<u8>) {
        let mut world = Sandbox::new(Fence::new(None, "".as_ref(), &sources));
        world.start(INPUT, &Default::default());
        let bounds = Bounds::new(system, Some(CYCLES), Some(3));
        let end = run_unattended(system, &mut world, bounds);
        (end, system.tracker().cycles, system.register_values(), [world.output, system.parting_text()].concat())
    };
    let mut system = loaded.duplicate();
    start_watching(&mut *system, true);
    let watched = run(&mut *system);
    system.screen();
    Origin::new(&*loaded).rewind(&mut *system);
    assert_eq!(run(&mut *system), watched);
    assert_eq!(run(&mut *{ loaded }), watched);
}

#[test]
fn no_image_makes_a_system_panic_or_depend_on_its_watchers() {
    let mut random = fastrand::Rng::with_seed(3);
    for target in crate::machines::TARGETS {
        let cpus = if target.cpus.is_empty() { &[target.name][..] } else { target.cpus };
        for &system in MachineRunFlags::default().of(target).systems() {
            // To copy Audr32's memory takes long, and few random bytes are an instruction there.
            let (images, highest_byte) = if target.name == "audr32" { (10, 7) } else { (120, u8::MAX) };
            for &cpu in cpus.iter().filter(|cpu| !cpu.ends_with("_strict")).cycle().take(images) {
                let image = Vec::from_iter(std::iter::repeat_with(|| random.u8(..=highest_byte)).take(4000));
                run_three_ways(target, system, cpu, &image);
            }
        }
    }
}
