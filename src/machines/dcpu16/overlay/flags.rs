//! The flags of overlays, and the settings that they make.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap::builder::{OsStringValueParser, TypedValueParser};

use crate::target::{Keys, parse_flag_number};

/// Sector 0 has room to list this many.
const MOST_OVERLAYS: usize = 253;
const DEFAULT_DEPTH: u16 = 64;
const GREATEST_DEPTH: u16 = 4096;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct OverlayFlags {
    /// Put these modules on a disk as one overlay, which is read when it is called
    #[arg(long, value_name = "FILE[,FILE...]", value_parser = modules_parser())]
    pub overlay: Vec<OverlayModules>,
    /// The image of the overlays' disk [default: out.disk]
    #[arg(long, value_name = "FILE")]
    pub disk: Option<PathBuf>,
    /// Where the overlays run [default: after the pager]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_flag_number::<u16>)]
    pub overlay_window: Option<u16>,
    /// How many calls through the pager may be open at once [default: 64]
    #[arg(long, value_name = "N", value_parser = parse_flag_number::<u16>)]
    pub overlay_depth: Option<u16>,
    /// Write the places of the window, the overlays and the stubs
    #[arg(long, value_name = "FILE")]
    pub overlay_map: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Settings {
    /// The modules of each. Neither list is empty.
    pub overlays: Vec<Vec<PathBuf>>,
    pub disk: PathBuf,
    pub window: Option<u16>,
    pub depth: u16,
    pub map: Option<PathBuf>,
}

impl OverlayFlags {
    pub fn fill_in(&mut self, keys: &mut Keys) {
        let parse_path = keys.path_parser();
        let parse_modules = |list: &str| list.split(',').map(&parse_path).collect::<Result<_, _>>().map(OverlayModules);
        keys.list("overlay", &mut self.overlay, parse_modules);
        keys.output("disk", &mut self.disk);
        keys.value("overlay-window", &mut self.overlay_window, parse_flag_number);
        keys.value("overlay-depth", &mut self.overlay_depth, parse_flag_number);
        keys.output("overlay-map", &mut self.overlay_map);
    }

    /// Nothing if there is no overlay. An error is a bad command line.
    pub fn settings(&self, project: &Path) -> Result<Option<Settings>, String> {
        if self.overlay.is_empty() {
            let companions = [
                ("disk", self.disk.is_some()),
                ("overlay-window", self.overlay_window.is_some()),
                ("overlay-depth", self.overlay_depth.is_some()),
                ("overlay-map", self.overlay_map.is_some()),
            ];
            let given = companions.iter().find(|(_, is_given)| *is_given);
            return given.map_or(Ok(None), |(name, _)| Err(format!("--{name} needs at least one --overlay")));
        }
        let depth = self.overlay_depth.unwrap_or(DEFAULT_DEPTH);
        if !(1..=GREATEST_DEPTH).contains(&depth) {
            return Err(format!("--overlay-depth must be from 1 to {GREATEST_DEPTH}"));
        } else if self.overlay.len() > MOST_OVERLAYS {
            return Err(format!("there are {} overlays, and a disk holds {MOST_OVERLAYS}", self.overlay.len()));
        }
        Ok(Some(Settings {
            overlays: self.overlay.iter().map(|modules| modules.0.clone()).collect(),
            disk: self.disk.clone().unwrap_or_else(|| project.join("out.disk")),
            window: self.overlay_window,
            depth,
            map: self.overlay_map.clone(),
        }))
    }
}

/// The files of one overlay. There is at least one.
#[derive(Clone, Debug)]
pub struct OverlayModules(Vec<PathBuf>);

impl OverlayModules {
    /// From names with commas between them.
    pub fn parse(list: &OsStr) -> Result<Self, String> {
        let names = Vec::from_iter(list.as_encoded_bytes().split_str(","));
        if names.iter().any(|name| name.is_empty()) {
            return Err(format!("a file's name is missing in --overlay `{}`", list.display()));
        }
        Ok(Self(names.into_iter().map(|name| name.to_path_lossy().into_owned()).collect()))
    }
}

fn modules_parser() -> impl TypedValueParser<Value = OverlayModules> {
    OsStringValueParser::new().try_map(|list| OverlayModules::parse(&list))
}
