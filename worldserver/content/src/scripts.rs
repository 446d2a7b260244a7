//! Reads the Lua files of `ScriptsDir`.

use crate::rows::Faults;
use crate::{ContentSettings, demo};
use anyhow::{Context, Result, bail, ensure};
use gridrealm_game::Scripts;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_DEPTH: u32 = 8;

fn find(folder: &Path, depth: u32, found: &mut Vec<PathBuf>) -> Result<()> {
    ensure!(depth <= MAX_DEPTH, "{} is more than {MAX_DEPTH} folders deep", folder.display());
    let entries = match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        other => other.with_context(|| format!("cannot read {}", folder.display()))?,
    };
    for entry in entries {
        let path = entry?.path();
        // Editors leave lock files and back-ups that start with a dot.
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
        } else if path.is_dir() {
            find(&path, depth + 1, found)?;
        } else if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("lua")) {
            found.push(path);
        }
    }
    Ok(())
}

fn read(path: &Path) -> Result<String> {
    let metadata = path.metadata()?;
    ensure!(metadata.is_file() && metadata.len() <= MAX_FILE_BYTES, "a script is a file of at most 1 MB");
    match encoding_rs::UTF_8.decode(&std::fs::read(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => bail!("it is not UTF-8; save it in that encoding"),
    }
}

/// A file replaces a script of the demo that has its name.
pub fn load(settings: &ContentSettings) -> Result<(Scripts, Faults)> {
    let (mut paths, mut faults, mut origins) = (Vec::new(), Faults::default(), BTreeMap::new());
    find(&settings.scripts_dir, 0, &mut paths)?;
    paths.sort();
    let mut sources: BTreeMap<_, _> =
        demo::SCRIPTS.iter().map(|&(name, source)| (name.into(), source.into())).collect();
    for path in paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        match (origins.insert(name.clone(), path.clone()), read(&path)) {
            (Some(other), _) => {
                faults.errors.push(format!("{} and {} are both the script {name}", other.display(), path.display()))
            }
            (None, Ok(source)) => _ = sources.insert(name.into(), source.into()),
            (None, Err(cause)) => faults.loose_ends.push(format!("{}: {cause}", path.display())),
        }
    }
    let (scripts, failures) = Scripts::new(sources, settings.script_limits);
    faults.loose_ends.extend(failures);
    Ok((scripts, faults))
}
