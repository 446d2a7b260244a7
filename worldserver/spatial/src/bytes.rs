//! Bounds-checked reading of little-endian files.

#[derive(Debug, thiserror::Error, PartialEq)]
pub enum FormatError {
    #[error("cut off: the {part} needs {needed} bytes and the file has {length}; copy or extract it again")]
    Truncated { part: &'static str, needed: usize, length: usize },
    #[error("{0}")]
    Invalid(String),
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
        Ok(self.take(count * N)?.as_chunks().0.iter().copied().map(decode).collect())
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
        Err(FormatError::Invalid(format!("the {} does not start with \"{tag}\"", self.part)))
    }
}
