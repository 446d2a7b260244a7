//! Bounds-checked reading of little-endian files.

use glam::Vec3;

#[derive(Debug, thiserror::Error, PartialEq)]
pub enum FormatError {
    #[error("cut off: the {part} needs {needed} bytes and the file has {length}; copy or extract it again")]
    Truncated { part: &'static str, needed: usize, length: usize },
    #[error("{0}")]
    Invalid(String),
}

pub(crate) fn vec3(bytes: [u8; 12]) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis])))
}

pub(crate) struct Cursor<'a> {
    file: &'a [u8],
    offset: usize,
    part: &'static str,
}

impl<'a> Cursor<'a> {
    /// `part` names what is being read, for errors.
    pub fn new(file: &'a [u8], offset: usize, part: &'static str) -> Self {
        Self { file, offset, part }
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], FormatError> {
        let needed = self.offset.saturating_add(count);
        let truncated = FormatError::Truncated { part: self.part, needed, length: self.file.len() };
        let bytes = self.file.get(self.offset..needed).ok_or(truncated)?;
        self.offset = needed;
        Ok(bytes)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], FormatError> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    pub fn many<T, const N: usize>(
        &mut self,
        count: usize,
        decode: impl Fn([u8; N]) -> T,
    ) -> Result<Box<[T]>, FormatError> {
        Ok(self.take(count.saturating_mul(N))?.as_chunks().0.iter().copied().map(decode).collect())
    }

    /// A count, and then that many.
    pub fn counted<T, const N: usize>(&mut self, decode: impl Fn([u8; N]) -> T) -> Result<Box<[T]>, FormatError> {
        let count = self.u32()?;
        self.many(count as usize, decode)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.file.get(self.offset..).unwrap_or_default()
    }

    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn vec3(&mut self) -> Result<Vec3, FormatError> {
        self.array().map(vec3)
    }

    pub fn u16(&mut self) -> Result<u16, FormatError> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, FormatError> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn f32(&mut self) -> Result<f32, FormatError> {
        self.array().map(f32::from_le_bytes)
    }

    pub fn tag(&mut self, tag: &str) -> Result<(), FormatError> {
        if self.take(tag.len())? == tag.as_bytes() {
            return Ok(());
        }
        Err(FormatError::Invalid(format!(
            "the {} has no \"{tag}\" where it should: this is another kind of file, or a damaged one",
            self.part
        )))
    }
}
