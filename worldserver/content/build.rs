//! Builds the demo's maps from `etc/demo` as `worldtool build` would, and lists the files for `src/demo.rs`.

use anyhow::{Context, Result};
use gridrealm_builder::{Options, build_map, build_object};
use std::fmt::Write;
use std::path::{Path, PathBuf};

const SOURCES: &str = "../../etc/demo";
const MAPS: [(u32, &[&str]); 5] = [
    (9000, &["vale.png", "hamlet.obj"]),
    (9001, &["town.tmx"]),
    (9002, &["tower.tmx"]),
    (9003, &["crypt.tmx"]),
    (9004, &["field.tmx"]),
];
const OBJECTS: [(u32, &str); 2] = [(900_000, "door.obj"), (900_001, "crate.obj")];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={SOURCES}");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?);
    if out.join("built").exists() {
        std::fs::remove_dir_all(out.join("built"))?;
    }
    // The vale is four grids wide, and has 513 pixels to a side.
    let options =
        Options { pixel_size: 25.0 / 6.0, heights: (-32.0, 127.998), sea_level: Some(0.0), ..Options::default() };
    let source = |name: &str| Path::new(SOURCES).join(name);
    for (map, names) in MAPS {
        build_map(&names.iter().copied().map(source).collect::<Vec<_>>(), &out, map, &options, &|_, _| ())?;
    }
    for (display, name) in OBJECTS {
        build_object(&[source(name)], &out, display, &options)?;
    }
    let mut files = Vec::new();
    for folder in out.join("built").read_dir()? {
        files.extend(folder?.path().read_dir()?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?);
    }
    files.sort();
    let mut list = String::new();
    for file in files {
        writeln!(list, "({:?}, include_bytes!({file:?})),", file.strip_prefix(&out)?)?;
    }
    Ok(std::fs::write(out.join("files.rs"), format!("&[{list}]"))?)
}
