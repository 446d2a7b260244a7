//! A token bucket kept as a single instant, so that thousands cost next to nothing.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub struct Rate {
    interval: Duration,
    window: Duration,
}

impl Rate {
    /// Up to `burst` at once, then one per `interval`.
    pub const fn new(interval: Duration, burst: u32) -> Self {
        Self { interval, window: interval.saturating_mul(burst) }
    }

    pub const fn per_second(count: u64, burst: u32) -> Self {
        Self::new(Duration::from_nanos(1_000_000_000 / count), burst)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Bucket {
    full_at: Instant,
}

impl Bucket {
    pub fn full(now: Instant) -> Self {
        Self { full_at: now }
    }

    pub fn is_full(&self, now: Instant) -> bool {
        self.full_at <= now
    }

    /// How long until there is a token; zero if there is one now.
    pub fn wait(&self, rate: Rate, now: Instant) -> Duration {
        (self.full_at.saturating_duration_since(now) + rate.interval).saturating_sub(rate.window)
    }

    /// Takes a token if there is one.
    pub fn take(&mut self, rate: Rate, now: Instant) -> bool {
        let full_at = self.full_at.max(now) + rate.interval;
        let allowed = full_at <= now + rate.window;
        if allowed {
            self.full_at = full_at;
        }
        allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_allowed_and_then_the_rate() {
        let (rate, start) = (Rate::per_second(10, 3), Instant::now());
        let mut bucket = Bucket::full(start);
        assert_eq!((0..9).filter(|_| bucket.take(rate, start)).count(), 3);
        assert_eq!(bucket.wait(rate, start), Duration::from_millis(100));
        assert_eq!((1..=1000).filter(|&ms| bucket.take(rate, start + Duration::from_millis(ms))).count(), 10);
    }
}
