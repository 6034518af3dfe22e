//! What the flags say of overlays.

use std::path::PathBuf;

#[derive(Clone)]
pub struct Settings {
    /// The modules of each overlay. Neither list is empty.
    pub overlays: Vec<Vec<PathBuf>>,
    pub disk: PathBuf,
    /// Without an address, the window follows the pager.
    pub window: Option<u16>,
    /// How many calls through the pager may be open at once.
    pub depth: u16,
    pub map: Option<PathBuf>,
}
