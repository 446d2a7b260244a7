use std::time::Duration;

/// Time since the Unix epoch as it was when the server started, plus every `diff` since.
/// So it can be stored, and no change of the wall clock moves it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct GameTime {
    micros: u64,
}

impl GameTime {
    pub fn from_millis(millis: u64) -> Self {
        Self { micros: millis.saturating_mul(1000) }
    }

    pub fn millis(self) -> u64 {
        self.micros / 1000
    }

    /// Zero if `earlier` is later.
    pub fn seconds_since(self, earlier: Self) -> f32 {
        self.micros.saturating_sub(earlier.micros) as f32 * 1e-6
    }
}

impl std::ops::Add<Duration> for GameTime {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self { micros: self.micros.saturating_add(duration.as_micros().try_into().unwrap_or(u64::MAX)) }
    }
}

impl GameTime {
    /// Later than any clock will get, and still fit to be stored.
    pub const NEVER: Self = Self { micros: u64::MAX / 1000 * 1000 };

    /// Zero if `later` is earlier.
    pub fn until(self, later: Self) -> Duration {
        Duration::from_micros(later.micros.saturating_sub(self.micros))
    }

    pub(crate) fn after(self, seconds: f32) -> Self {
        self + Duration::try_from_secs_f32(seconds).unwrap_or_default()
    }
}

/// As the protocol gives a length of time.
pub fn millis(duration: Duration) -> u32 {
    duration.as_millis().try_into().unwrap_or(u32::MAX)
}
