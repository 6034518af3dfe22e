//! Writing a build's files so that a failure damages none.
//!
//! Every file is first written in full beside its place, and only then are all renamed into place.
//! What is not a regular file, such as a pipe or `/dev/null`, is written as it is.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use foldhash::HashSet;
use tempfile::TempPath;

use super::destination::Sink;
use crate::host::{Host, STANDARD_OUTPUT};
use crate::output::Guard;
use crate::program::Output;
use crate::source::{Diagnostic, Result};

/// Whether the output's file holds just these bytes already.
pub fn is_saved(Output { path, bytes }: &Output) -> bool {
    let has_size = |metadata: fs::Metadata| metadata.is_file() && metadata.len() == bytes.len() as u64;
    fs::metadata(path).is_ok_and(has_size) && fs::read(path).is_ok_and(|saved| saved == *bytes)
}

/// Removes what an earlier build left at `path`, unless that is an input, an output or no regular file.
pub fn remove_stale(path: &Path, guard: &Guard) -> Result<()> {
    if !guard.is_leftover(path) {
        return Ok(());
    }
    fs::remove_file(path).map_err(|error| Diagnostic::error(path, format!("cannot remove the old file: {error}")))
}

/// Makes the folders that outputs go into, if they are missing.
pub fn make_folders<'a>(outputs: impl IntoIterator<Item = &'a Output>) -> Result<()> {
    let mut seen = HashSet::default();
    let folders = outputs.into_iter().filter_map(|output| output.path.parent());
    for folder in folders.filter(|folder| seen.insert(folder.as_os_str()) && !folder.exists()) {
        fs::create_dir_all(folder)
            .map_err(|error| Diagnostic::error(folder, format!("cannot make the folder: {error}")))?;
    }
    Ok(())
}

pub fn write_all(outputs: &[Output]) -> Result<()> {
    write_from(&current_folder(), outputs, |_| false)
}

pub fn write_with_folders(outputs: &[Output]) -> Result<()> {
    make_folders(outputs)?;
    write_all(outputs)
}

/// Writes groups side by side. Each is written whole or not at all, whatever becomes of the others.
pub fn write_groups(groups: &[Vec<Output>], guard: &Guard, host: &Host) -> Vec<Result<()>> {
    let current = current_folder();
    host.map_in_parallel(None, groups.len(), |index| write_from(&current, &groups[index], |path| guard.is_vacant(path)))
}

fn write_from(current: &Path, outputs: &[Output], is_vacant: impl Fn(&Path) -> bool) -> Result<()> {
    let mut staged = Vec::new();
    for output in outputs {
        staged.push((output, stage(output, current, is_vacant(&output.path)).map_err(|error| failed(output, error))?));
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

/// `tempfile` would ask the system for it once for each file. It is empty if the folder is gone.
fn current_folder() -> PathBuf {
    env::current_dir().unwrap_or_default()
}

fn stage(Output { path, bytes }: &Output, current: &Path, is_vacant: bool) -> io::Result<Staged> {
    if path.as_os_str() == STANDARD_OUTPUT {
        return Ok(Staged::StandardOutput);
    }
    let sink = if is_vacant { Sink::File { path: path.clone(), existing: None } } else { Sink::of(path)? };
    let Sink::File { path: destination, existing } = sink else {
        return Ok(Staged::Stream(path.clone()));
    };
    let (mut file, temporary) = create_beside(&current.join(&destination), existing)?;
    file.write_all(bytes)?;
    Ok(Staged::File { temporary, destination })
}

/// A temporary file that can be renamed to `destination`, with the permissions of the file that is there.
fn create_beside(destination: &Path, existing: Option<fs::Metadata>) -> io::Result<(fs::File, TempPath)> {
    let folder = destination.parent().unwrap_or(Path::new(""));
    // Opened by us, the file gets the usual permissions and not those of a secret.
    let created = tempfile::Builder::new().prefix(".polyasm").make_in(folder, |path| fs::File::create_new(path))?;
    let (file, temporary) = created.into_parts();
    if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    Ok((file, temporary))
}

/// An output that is too large for memory, and is written as it comes. It takes its place only when it is whole.
pub struct Stream {
    output: Output,
    writer: BufWriter<Box<dyn Write>>,
    /// The temporary file and its destination, unless the output is a device or a pipe.
    rename: Option<(TempPath, PathBuf)>,
}

impl Stream {
    pub fn create(path: PathBuf) -> Result<Self> {
        let output = Output::new(path, Vec::new());
        make_folders([&output])?;
        let mut rename = None;
        let writer = Sink::of(&output.path).and_then(|sink| -> io::Result<Box<dyn Write>> {
            Ok(match sink {
                Sink::Stream if output.path.as_os_str() == STANDARD_OUTPUT => Box::new(io::stdout()),
                Sink::Stream => Box::new(fs::File::options().append(true).open(&output.path)?),
                Sink::File { path, existing } => {
                    let (file, temporary) = create_beside(&path, existing)?;
                    rename = Some((temporary, path));
                    Box::new(file)
                }
            })
        });
        let writer = BufWriter::new(writer.map_err(|error| failed(&output, error))?);
        Ok(Self { output, writer, rename })
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        &mut self.writer
    }

    pub fn commit(mut self) -> Result<()> {
        let Some((temporary, destination)) = self.rename else { return Ok(()) };
        let committed = self.writer.flush().and_then(|()| Ok(temporary.persist(destination)?));
        committed.map_err(|error| failed(&self.output, error))
    }
}
