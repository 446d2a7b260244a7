//! A stream is a run of messages, each after its length as a varint.

use crate::{Reason, Refusal};
use prost::Message;

/// The longest message that a server accepts, in bytes.
pub const MAX_CLIENT_MESSAGE: usize = 2048;
/// The longest message that a client should accept, in bytes.
pub const MAX_SERVER_MESSAGE: usize = 64 << 20;
const MAX_LENGTH_BYTES: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum FramingError {
    #[error("a message is longer than the limit of {0} bytes")]
    TooLong(usize),
    #[error("a message is not valid protobuf: {0}")]
    Malformed(#[from] prost::DecodeError),
}

impl From<FramingError> for Refusal {
    fn from(error: FramingError) -> Self {
        Self::new(Reason::Malformed, error.to_string())
    }
}

pub fn write(message: &impl Message, out: &mut Vec<u8>) {
    message.encode_length_delimited(out).expect("a Vec grows to fit");
}

pub fn to_vec(message: &impl Message) -> Vec<u8> {
    message.encode_length_delimited_to_vec()
}

/// Takes the next message off `bytes`, or leaves them alone if it has not all arrived.
pub fn read<M: Message + Default>(bytes: &mut &[u8], limit: usize) -> Result<Option<M>, FramingError> {
    Ok(split(bytes, limit)?.map(M::decode).transpose()?)
}

/// The same, without decoding it.
pub fn split<'a>(bytes: &mut &'a [u8], limit: usize) -> Result<Option<&'a [u8]>, FramingError> {
    let mut length = 0u64;
    for (index, byte) in bytes.iter().take(MAX_LENGTH_BYTES).enumerate() {
        length |= u64::from(byte & 0x7f) << (7 * index);
        let continues = byte & 0x80 != 0;
        if length > limit as u64 || (continues && index + 1 == MAX_LENGTH_BYTES) {
            return Err(FramingError::TooLong(limit));
        }
        if !continues {
            let Some((body, rest)) = bytes[index + 1..].split_at_checked(length as usize) else { break };
            *bytes = rest;
            return Ok(Some(body));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CreateCharacter;

    #[test]
    fn a_message_is_read_only_when_whole() {
        let message = CreateCharacter { name: "x".repeat(300), ..Default::default() };
        let bytes = to_vec(&message);
        for cut in 0..bytes.len() {
            let mut part = &bytes[..cut];
            assert!(read::<CreateCharacter>(&mut part, 1000).unwrap().is_none());
            assert_eq!(part.len(), cut);
        }
        let mut whole = &bytes[..];
        assert_eq!(read(&mut whole, 1000).unwrap(), Some(message));
        assert!(whole.is_empty());
    }

    #[test]
    fn a_bad_length_is_refused_before_its_body_arrives() {
        for prefix in [&[0x81, 0x10][..], &[0xff; 3], &[0x80; 5]] {
            let result = read::<CreateCharacter>(&mut &prefix[..], MAX_CLIENT_MESSAGE);
            assert!(matches!(result, Err(FramingError::TooLong(_))), "{prefix:?}");
        }
    }
}
