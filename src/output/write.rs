//! Writing a build's files so that a failure damages none.
//!
//! Every file is first written in full beside its place, and only then are all renamed into place.
//! What is not a regular file, such as a pipe or `/dev/null`, is written as it is.

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use foldhash::HashSet;
use tempfile::TempPath;

use crate::source::{Diagnostic, Identity, Result, Sources};

/// The path that stands for standard output, on every system.
pub const STANDARD_OUTPUT: &str = "/dev/stdout";
/// The path of an output that is thrown away.
pub const NOWHERE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

#[derive(Clone, Debug)]
pub struct Output {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Output {
    pub fn new(path: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), bytes }
    }
}

/// Refuses an output that would replace a source, or another output.
pub fn refuse_clashes<'a>(outputs: impl IntoIterator<Item = &'a Path>, sources: &Sources) -> Result<()> {
    let read: HashSet<&Identity> = sources.sources_read().collect();
    let (mut written, here) = (HashSet::default(), env::current_dir().unwrap_or_default());
    for path in outputs.into_iter().filter(|path| !is_descriptor(path)) {
        match fs::metadata(path) {
            Ok(metadata) if !metadata.is_file() => continue,
            Ok(metadata) if read.contains(&Identity::of(path, &metadata)) => {
                let error = Diagnostic::error(path, "the output would replace a source of this build");
                return Err(error.help("give the output another name"));
            }
            _ => {}
        }
        if !written.insert(here.join(path)) {
            return Err(Diagnostic::error(path, "two outputs have this name"));
        }
    }
    Ok(())
}

pub fn write_all(outputs: &[Output]) -> Result<()> {
    let mut staged = Vec::new();
    for output in outputs {
        staged.push((output, stage(output).map_err(|error| failed(output, error))?));
    }
    // A stream can still fail, and a rename hardly can, so the streams go first.
    staged.sort_by_key(|(_, staged)| matches!(staged, Staged::File { .. }));
    for (output, staged) in staged {
        staged.commit(&output.bytes).map_err(|error| failed(output, error))?;
    }
    Ok(())
}

fn failed(Output { path, .. }: &Output, error: io::Error) -> Diagnostic {
    let help = match error.kind() {
        io::ErrorKind::NotFound => Some("its folder does not exist"),
        io::ErrorKind::PermissionDenied if path.is_file() => {
            Some("a file is replaced by a new one, so its folder must be writable")
        }
        _ => None,
    };
    Diagnostic::error(path.as_path(), format!("cannot write the file: {error}")).maybe_help(help.map(String::from))
}

enum Staged {
    StandardOutput,
    /// Not yet open, because opening a pipe waits for its reader, who may be waiting for an earlier output.
    Stream(PathBuf),
    File {
        temporary: TempPath,
        destination: PathBuf,
    },
}

impl Staged {
    fn commit(self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::File { temporary, destination } => Ok(temporary.persist(destination)?),
            Self::StandardOutput => pour(bytes, io::stdout()),
            Self::Stream(path) => pour(bytes, fs::File::options().append(true).open(path)?),
        }
    }
}

fn pour(bytes: &[u8], mut stream: impl Write) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        // The reader has seen all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Such a path names a file that is already open, perhaps a regular one that the shell redirected to.
/// Windows's `NUL` is in no folder either.
pub fn is_descriptor(path: &Path) -> bool {
    [STANDARD_OUTPUT, "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|prefix| path.starts_with(prefix))
        || (cfg!(windows) && path.as_os_str().eq_ignore_ascii_case(NOWHERE))
}

fn stage(Output { path, bytes }: &Output) -> io::Result<Staged> {
    if path == Path::new(STANDARD_OUTPUT) {
        return Ok(Staged::StandardOutput);
    }
    if is_descriptor(path) {
        return Ok(Staged::Stream(path.clone()));
    }
    let (destination, existing) = destination_of(path)?;
    let names_folder = path.as_os_str().as_encoded_bytes().last().is_some_and(|&last| path::is_separator(last.into()));
    if names_folder || existing.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(io::ErrorKind::IsADirectory.into());
    } else if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Ok(Staged::Stream(path.clone()));
    }
    // Opened by us, the file gets the usual permissions and not those of a secret.
    let folder = destination.parent().unwrap_or(Path::new(""));
    let (mut file, temporary) =
        tempfile::Builder::new().prefix(".polyasm").make_in(folder, |path| fs::File::create_new(path))?.into_parts();
    if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    file.write_all(bytes)?;
    Ok(Staged::File { temporary, destination })
}

/// The file to replace or make, and what is there now. A link stays as it is.
///
/// A name that the system refuses must fail here, and not at its rename, when other outputs are in place already.
fn destination_of(path: &Path) -> io::Result<(PathBuf, Option<fs::Metadata>)> {
    let if_present = |found: io::Result<fs::Metadata>| match found {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    };
    let (mut destination, mut existing) = (path.to_owned(), if_present(fs::symlink_metadata(path))?);
    if existing.as_ref().is_some_and(fs::Metadata::is_symlink) {
        // This fails for links that lead round in a circle.
        existing = if_present(fs::metadata(path))?;
        while let Ok(target) = fs::read_link(&destination) {
            destination = destination.with_file_name(target);
        }
    }
    Ok((destination, existing))
}
