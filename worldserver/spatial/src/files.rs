//! Finding and reading map files, with errors that name them.

use crate::FormatError;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Far above any real map file, and low enough to hold in memory.
const MAX_FILE_BYTES: u64 = 512 << 20;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    #[error("{}: {}", .0.display(), .1)]
    Format(PathBuf, FormatError),
}

impl FileError {
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Io(_, error) if error.kind() == io::ErrorKind::NotFound)
    }
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, FileError> {
    let failed = |error| FileError::Io(path.into(), error);
    let (file, mut bytes) = (std::fs::File::open(path).map_err(failed)?, Vec::new());
    if file.metadata().map_err(failed)?.len() > MAX_FILE_BYTES {
        let limit = FormatError::Invalid(format!("larger than the limit of {} MB", MAX_FILE_BYTES >> 20));
        return Err(FileError::Format(path.into(), limit));
    }
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

pub fn parse_file<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, FormatError>) -> Result<T, FileError> {
    parse(&read_file(path)?).map_err(|error| FileError::Format(path.into(), error))
}

/// `relative` under `root`, matched as Windows would: in any letter case, with either slash. An absolute
/// path ignores `root`.
pub fn find_ignoring_case(root: &Path, relative: &str) -> PathBuf {
    let root = if relative.starts_with('/') { Path::new("/") } else { root };
    relative.split(['/', '\\']).filter(|part| !part.is_empty()).fold(root.to_owned(), |folder, part| {
        let exact = folder.join(part);
        if exact.exists() {
            return exact;
        }
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let wanted = part.to_lowercase();
        let matching = entries.filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == wanted);
        matching.map(|entry| entry.path()).min().unwrap_or(exact)
    })
}
