//! A map's folder. A file is named by a hash of what it is made from, so one that is there need not be made again.

use crate::named;
use anyhow::{Context, Result};
use gridrealm_spatial::built::{BuiltFile, MANIFEST, Manifest, READERS};
use gridrealm_spatial::parse_file;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::fs::{File, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const UNFINISHED: &str = "part";
const ENDINGS: [&str; 4] = ["grid", "nav", "model", UNFINISHED];

pub struct Output {
    folder: PathBuf,
    /// The folder itself, locked against a second build.
    lock: File,
    written: AtomicUsize,
    kept: AtomicUsize,
}

pub fn file_name(hash: Sha256, ending: &str) -> String {
    format!("{}.{ending}", hex::encode(&hash.finalize()[..12]))
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().context("has no folder")?;
        std::fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        let ending = format!(".{UNFINISHED}");
        let mut file = builder.suffix(&ending).permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    named(path, write())
}

impl Output {
    pub fn open(folder: PathBuf) -> Result<Self> {
        let lock =
            named(&folder, std::fs::create_dir_all(&folder).and_then(|()| File::open(&folder)).map_err(Into::into))?;
        named(&folder, lock.try_lock().context("another build is writing here"))?;
        Ok(Self { folder, lock, written: 0.into(), kept: 0.into() })
    }

    /// Calls `make` only if no sound file has that name.
    pub fn keep_or_make<T: BuiltFile>(&self, name: String, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<String> {
        if self.read::<T>(&name).is_ok() {
            self.kept.fetch_add(1, Relaxed);
        } else {
            write_atomically(&self.folder.join(&name), &make()?)?;
            self.written.fetch_add(1, Relaxed);
        }
        Ok(name)
    }

    pub fn read<T: BuiltFile>(&self, name: &str) -> Result<T> {
        Ok(parse_file(&self.folder.join(name), T::decode)?)
    }

    pub fn put<T: BuiltFile>(&self, file: &T, ending: &str) -> Result<String> {
        let bytes = file.encode();
        self.keep_or_make::<T>(file_name(Sha256::new_with_prefix(&bytes), ending), || Ok(bytes))
    }

    /// Switches to the new map. Gives how many files were written and how many kept.
    pub fn finish(self, manifest: &Manifest) -> Result<(usize, usize)> {
        let (path, bytes) = (self.folder.join(MANIFEST), manifest.encode());
        let (written, kept) = (self.written.into_inner(), self.kept.into_inner());
        let (readers, is_new) =
            (File::create(self.folder.join(READERS))?, std::fs::read(&path).ok().as_ref() != Some(&bytes));
        if is_new {
            // The files must be on disk before the manifest that names them.
            self.lock.sync_all()?;
            write_atomically(&path, &bytes)?;
            self.lock.sync_all()?;
        }
        let counts = (written + usize::from(is_new), kept + usize::from(!is_new));
        // A server that is running still loads the grids of the map that it started with.
        if readers.try_lock().is_err() {
            return Ok(counts);
        }
        let in_use: BTreeSet<_> = manifest.files().into_iter().collect();
        for entry in self.folder.read_dir()?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.rsplit_once('.').is_some_and(|(_, it)| ENDINGS.contains(&it)) && !in_use.contains(&name) {
                std::fs::remove_file(entry.path())?;
            }
        }
        Ok(counts)
    }
}
