//! The files that tell of a run.

mod coverage;
mod flame_graph;
mod profile;
mod trace;

pub use self::coverage::Coverage;
pub use self::flame_graph::flame_graph;
pub use self::profile::profile;
pub use self::trace::Tracer;
use crate::target::system::Picture;

/// As a PNG.
pub fn screenshot(picture: &Picture) -> Vec<u8> {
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
