//! The files that tell of a run.

mod coverage;
mod flame_graph;
mod profile;
mod trace;

pub use self::coverage::Coverage;
use self::flame_graph::flame_graph;
use self::profile::profile;
pub use self::trace::Tracer;
use super::subject::Subject;
use crate::object::Unit;
use crate::program::Output;
use crate::source::Sources;
use crate::target::system::{Picture, System};

/// The reports that the settings ask for, but for the trace. With them come the disks and tapes that have been written.
pub fn outputs(subject: &Subject, system: &dyn System, sources: &Sources) -> Vec<Output> {
    let Subject { settings, map, .. } = subject;
    let mut outputs = system.written_files();
    if let Some((path, screen)) = settings.screenshot.as_deref().zip(system.screen()) {
        outputs.push(Output::new(path, screenshot(&screen.picture)));
    }
    let Some(watch) = system.tracker().watch() else { return outputs };
    if let Some(path) = &settings.profile {
        let is_graph = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"));
        let bytes =
            if is_graph { flame_graph(&watch.call_tree(), map, system) } else { profile(watch, map, system, sources) };
        outputs.push(Output::new(path, bytes));
    }
    if let Some(path) = &settings.coverage {
        let mut coverage = Coverage::default();
        coverage.add(watch.counts(), map, system, sources);
        outputs.push(Output::new(path, coverage.to_lcov()));
    }
    outputs
}

pub fn statistics(system: &dyn System) -> String {
    let tracker = system.tracker();
    let deepest = tracker.watch().map_or(0, |watch| watch.deepest_stack);
    let units = if system.properties().unit == Unit::Byte { "bytes" } else { "words" };
    format!("{} instructions, {} cycles\ndeepest stack: {deepest} {units}\n", tracker.instructions, tracker.cycles)
}

/// As a PNG.
fn screenshot(picture: &Picture) -> Vec<u8> {
    // A PNG has at least one pixel.
    let black = Picture { width: 1, height: 1, pixels: vec![[0; 3]] };
    let picture = if picture.pixels.is_empty() { &black } else { picture };
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, picture.width as u32, picture.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(picture.pixels.as_flattened()));
    written.expect("a picture has a pixel for each place");
    file
}
