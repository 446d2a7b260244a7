//! The Gridrealm protocol: the types generated from the `.proto` files, framing, and packed moves.

pub mod framing;
pub mod packed_move;

include!(concat!(env!("OUT_DIR"), "/gridrealm.v1.rs"));

pub const VERSION: u32 = ProtocolVersion::Current as u32;

/// The arc of a jump, in yards and seconds.
pub const GRAVITY: f32 = 19.29;
pub const JUMP_SPEED: f32 = 7.96;

impl Refusal {
    pub fn new(reason: Reason, text: impl Into<String>) -> Self {
        Self { reason: reason.into(), text: text.into() }
    }

    pub fn not_allowed(text: impl Into<String>) -> Self {
        Self::new(Reason::NotAllowed, text)
    }

    /// Refuses any protocol version but ours.
    pub fn check_version(version: u32) -> Result<(), Self> {
        if version == VERSION {
            return Ok(());
        }
        Err(Self::new(Reason::Version, format!("the client speaks protocol {version} and the server {VERSION}")))
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Refusal {}

impl From<server_message::Kind> for ServerMessage {
    fn from(kind: server_message::Kind) -> Self {
        Self { kind: Some(kind) }
    }
}

impl From<client_message::Kind> for ClientMessage {
    fn from(kind: client_message::Kind) -> Self {
        Self { kind: Some(kind) }
    }
}

impl ChatLine {
    pub fn system(text: impl Into<String>) -> Self {
        Self { channel: Channel::System.into(), text: text.into(), ..Self::default() }
    }
}

impl Relocated {
    /// Whether it undoes a move that the server did not allow.
    pub fn is_correction(&self) -> bool {
        !matches!(self.cause(), RelocationCause::Teleport | RelocationCause::Forced)
    }
}
