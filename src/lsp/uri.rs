//! `file:` URIs and paths.

use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let path = if cfg!(windows) { windows_path(rest) } else { local_path(rest) };
    Some(Vec::from_iter(percent_decode_str(path)).into_path_buf_lossy())
}

/// `path` is canonical.
pub fn from_path(path: &Path) -> String {
    let path = path.as_os_str().as_encoded_bytes();
    let path = if cfg!(windows) { &windows_host_and_path(path) } else { path };
    format!("file://{}", percent_encode(path, ESCAPED))
}

/// That of a path inside a folder. The folder's part stays as it is spelt.
pub fn join(folder: &str, inside: &Path) -> String {
    let parts = inside.iter().map(|part| format!("/{}", percent_encode(part.as_encoded_bytes(), ESCAPED)));
    folder.strip_suffix('/').unwrap_or(folder).to_owned() + &String::from_iter(parts)
}

fn local_path(rest: &str) -> &str {
    rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest)
}

/// It starts with its drive, or with `//` and its server.
fn windows_path(rest: &str) -> &str {
    local_path(rest).strip_prefix('/').unwrap_or(rest)
}

fn windows_host_and_path(path: &[u8]) -> Vec<u8> {
    let path = path.replace(r"\\?\UNC\", "//").replace(r"\\?\", "").replace(r"\", "/");
    path.strip_prefix(b"//").map_or_else(|| [b"/", &*path].concat(), Vec::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_keeps_its_drive_or_its_server() {
        assert_eq!(windows_path("///c%3A/a.s"), "c%3A/a.s");
        assert_eq!(windows_path("//server/share/a.s"), "//server/share/a.s");
        assert_eq!(windows_host_and_path(br"\\?\C:\a.s"), b"/C:/a.s");
        assert_eq!(windows_host_and_path(br"\\?\UNC\server\share\a.s"), b"server/share/a.s");
    }
}
