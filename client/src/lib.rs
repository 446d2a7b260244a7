//! A blocking Gridrealm client that keeps a view of the world, and load bots built on it.
//!
//! ```no_run
//! use gridrealm_client::{Client, Login};
//!
//! let mut client = Client::log_in(&Login::new("127.0.0.1:3724", "ann", "secret1").registering())?;
//! client.play("Ann")?;
//! client.walk_to(10.0, 0.0)?;
//! for entity in client.view.entities() {
//!     println!("{} is at {:?}", entity.name, entity.position);
//! }
//! # Ok::<(), gridrealm_client::Error>(())
//! ```

mod auth;
mod client;
mod error;
mod fighting;
mod leaps;
pub mod load;
mod player;
mod requests;
mod social;
mod view;
mod walk;
mod wire;

pub use auth::{AuthClient, Login, PendingLogin};
pub use client::Client;
pub use error::{Error, Result};
pub use gridrealm_proto as proto;
pub use player::Player;
pub use view::{Known, View};
pub use walk::{Progress, Walk};
pub use wire::{Endpoint, Trust, Wire};
