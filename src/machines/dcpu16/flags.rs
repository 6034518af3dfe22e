//! The DCPU-16's own flags of `polyasm build`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap::builder::{OsStringValueParser, TypedValueParser};

use super::{Dcpu16, Dialect, Loader, OverlaySettings, Report, TARGET};
use crate::source::Sources;
use crate::target::{BadSetting, Choices, Configure, Keys, Machine, Target, parse_flag_number};

/// Sector 0 has room to list this many.
const MOST_OVERLAYS: usize = 253;
const DEFAULT_DEPTH: u16 = 64;
const GREATEST_DEPTH: u16 = 4096;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "dcpu16")]
pub struct Flags {
    /// The first module: naive, none, a name from the loader folders, or a path [default: naive; community: none]
    #[arg(long, value_name = "NAME")]
    pub loader: Option<PathBuf>,
    /// Search DIR for loaders
    #[arg(long, value_name = "DIR")]
    pub loader_dir: Vec<PathBuf>,
    /// Put literals from -1 to 30 in the instruction's first word
    #[arg(long)]
    pub short_literals: bool,
    /// Accept names in another case, locals out of scope, and a register between two offsets
    #[arg(long)]
    pub relaxed: bool,
    /// Remove the code and data that the program cannot reach
    #[arg(long)]
    pub gc: bool,
    /// With --gc, keep LABEL and all that it reaches
    #[arg(long, value_name = "LABEL")]
    pub keep: Vec<String>,
    /// With --gc, list what is removed on standard output
    #[arg(long)]
    pub print_gc: bool,
    #[command(flatten)]
    pub overlays: OverlayFlags,
}

impl Flags {
    pub fn machine(
        &self,
        dialect: Dialect,
        base_address: u16,
        report: Option<Report>,
        sources: &Sources,
    ) -> Result<Dcpu16, BadSetting> {
        let loader = match &self.loader {
            Some(name) => {
                Loader::find(name, &self.loader_dir, sources).map_err(|why| BadSetting::new("loader", why))?
            }
            None => Loader::default(),
        };
        let settings = Dcpu16 {
            dialect,
            loader,
            is_loader_chosen: self.loader.is_some(),
            base_address,
            has_short_literals: self.short_literals,
            is_relaxed: self.relaxed,
            removes_unused: self.gc,
            kept: self.keep.clone(),
            prints_removed: self.print_gc,
            overlays: self.overlays.settings(sources.project_folder().path())?,
            report,
        };
        Ok(if dialect.is_community() { settings.into_community() } else { settings })
    }
}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.searched_name("loader", &mut self.loader);
        keys.list("loader-dir", &mut self.loader_dir, keys.path_parser());
        keys.switch("short-literals", &mut self.short_literals);
        keys.switch("relaxed", &mut self.relaxed);
        keys.switch("gc", &mut self.gc);
        keys.list("keep", &mut self.keep, |label| Ok(label.to_owned()));
        keys.switch("print-gc", &mut self.print_gc);
        self.overlays.fill_in(keys);
    }

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, BadSetting> {
        let origin = u16::try_from(choices.origin.unwrap_or(0))
            .map_err(|_| BadSetting::flag("origin", "must be at most 0xffff on the DCPU-16"))?;
        let dialect = if choices.dialect == Some("community") { Dialect::Community } else { Dialect::NosLink };
        Ok(Box::new(self.machine(dialect, origin, None, choices.sources)?))
    }
}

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

impl OverlayFlags {
    fn fill_in(&mut self, keys: &mut Keys) {
        let parse_path = keys.path_parser();
        let parse_modules = |list: &str| list.split(',').map(&parse_path).collect::<Result<_, _>>().map(OverlayModules);
        keys.list("overlay", &mut self.overlay, parse_modules);
        keys.output("disk", &mut self.disk);
        keys.value("overlay-window", &mut self.overlay_window, parse_flag_number);
        keys.value("overlay-depth", &mut self.overlay_depth, parse_flag_number);
        keys.output("overlay-map", &mut self.overlay_map);
    }

    /// Nothing if there is no overlay.
    fn settings(&self, project: &Path) -> Result<Option<OverlaySettings>, BadSetting> {
        if self.overlay.is_empty() {
            let companions = [
                ("disk", self.disk.is_some()),
                ("overlay-window", self.overlay_window.is_some()),
                ("overlay-depth", self.overlay_depth.is_some()),
                ("overlay-map", self.overlay_map.is_some()),
            ];
            return match companions.iter().find(|(_, is_given)| *is_given) {
                Some((name, _)) => Err(BadSetting::flag(name, "needs at least one --overlay")),
                None => Ok(None),
            };
        }
        let depth = self.overlay_depth.unwrap_or(DEFAULT_DEPTH);
        if !(1..=GREATEST_DEPTH).contains(&depth) {
            return Err(BadSetting::flag("overlay-depth", &format!("must be from 1 to {GREATEST_DEPTH}")));
        }
        if self.overlay.len() > MOST_OVERLAYS {
            let message = format!("there are {} overlays, and a disk holds {MOST_OVERLAYS}", self.overlay.len());
            return Err(BadSetting::new("overlay", message));
        }
        Ok(Some(OverlaySettings {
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
