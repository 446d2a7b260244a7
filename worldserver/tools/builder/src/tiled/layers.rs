//! A tile layer, in each of Tiled's encodings.

use super::{at_line, children, optional};
use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use roxmltree::Node;
use std::io::Read;

/// It stays encoded until asked for, since a small file may hold many large layers.
pub struct TileLayer {
    pub name: String,
    count: usize,
    data: Data,
}

enum Data {
    Plain(Vec<u32>),
    Packed { bytes: Vec<u8>, compression: String },
}

impl TileLayer {
    /// The bits of a gid that say how its tile is flipped.
    pub const FLIPS: u32 = 0xf000_0000;

    pub(super) fn read(node: Node, count: usize) -> Result<Self> {
        let data = children(node, "data").next().with_context(|| format!("{} has no <data>", at_line(node)))?;
        let text = data.text().unwrap_or_default();
        let number = |word: &str| {
            word.parse().map_err(|_| anyhow!("{} has {word:?} where a tile's number should be", at_line(data)))
        };
        let data = match data.attribute("encoding").map(str::to_lowercase).as_deref() {
            None => Data::Plain(
                children(data, "tile")
                    .map(|it| optional(it, "gid").map(Option::unwrap_or_default))
                    .collect::<Result<_>>()?,
            ),
            Some("csv") => {
                Data::Plain(text.split(',').flat_map(str::split_whitespace).map(number).collect::<Result<_>>()?)
            }
            Some("base64") => Data::Packed {
                bytes: (base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()))
                    .with_context(|| format!("{} is not base64", at_line(data)))?,
                compression: data.attribute("compression").unwrap_or_default().to_lowercase(),
            },
            Some(other) => bail!("{} has the encoding {other:?}, which is not read", at_line(data)),
        };
        Ok(Self { name: node.attribute("name").unwrap_or_default().into(), count, data })
    }

    /// Row by row, with their flip bits.
    pub fn gids(&self) -> Result<Vec<u32>> {
        let gids = match &self.data {
            Data::Plain(gids) => gids.clone(),
            Data::Packed { bytes, compression } => {
                self.unpack(bytes, compression).with_context(|| format!("the layer {:?} is damaged", self.name))?
            }
        };
        ensure!(gids.len() == self.count, "the layer {:?} does not have the map's {} tiles", self.name, self.count);
        Ok(gids)
    }

    fn unpack(&self, bytes: &[u8], compression: &str) -> Result<Vec<u32>> {
        let reader: Box<dyn Read> = match compression {
            "" => Box::new(bytes),
            "zlib" => Box::new(flate2::read::ZlibDecoder::new(bytes)),
            "gzip" => Box::new(flate2::read::GzDecoder::new(bytes)),
            "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(bytes)?),
            other => bail!("its compression {other:?} is not read"),
        };
        let mut plain = Vec::new();
        reader.take(4 * (self.count as u64 + 1)).read_to_end(&mut plain)?;
        Ok(plain.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }
}
