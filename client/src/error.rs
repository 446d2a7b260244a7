use gridrealm_proto::framing::FramingError;
use gridrealm_proto::{Reason, Refusal};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot connect to {0}: {1}")]
    Connect(String, std::io::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The request failed, and the connection goes on.
    #[error("refused: {0}")]
    Refused(Refusal),
    #[error("disconnected: {0}")]
    Goodbye(Refusal),
    #[error("the server closed the connection")]
    Closed,
    #[error("the server expects TLS; worldclient takes --tls or --ca FILE")]
    NeedsTls,
    #[error("timed out waiting for {0}")]
    Timeout(String),
    #[error("the server broke the protocol: {0}")]
    Protocol(String),
    /// What was asked cannot be done.
    #[error("{0}")]
    Impossible(String),
}

impl Error {
    pub fn reason(&self) -> Option<Reason> {
        if let Self::Refused(refusal) | Self::Goodbye(refusal) = self { Some(refusal.reason()) } else { None }
    }
}

impl From<FramingError> for Error {
    fn from(error: FramingError) -> Self {
        Self::Protocol(error.to_string())
    }
}
