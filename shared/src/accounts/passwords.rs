//! Argon2id on a fixed pool of low-priority threads, so that a rush of logins neither exhausts memory
//! nor takes a core from a tick.

use crate::conf::Conf;
use anyhow::{Result, anyhow};
use argon2::password_hash::phc::{Output, ParamsString, PasswordHash, Salt};
use argon2::{Algorithm, Argon2, Block, Params, Version};
use crossbeam::channel::{Receiver, Sender};
use std::sync::Arc;
use std::time::Duration;
use subtle::ConstantTimeEq;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

const HASH_BYTES: usize = 32;
const MAX_MEMORY_KIB: u32 = 1 << 20;
/// A worker keeps its memory between hashes, which saves the page faults, until it has been idle this long.
const KEEP_MEMORY: Duration = Duration::from_secs(5);

pub fn check(password: &str) -> Result<(), String> {
    if password.chars().count() >= 6 && password.len() <= 256 {
        return Ok(());
    }
    Err("a password is at least 6 characters and at most 256 bytes".into())
}

pub fn read_cost(conf: &Conf) -> Result<Params> {
    let memory = conf.number("Password.MemoryKiB", 8..=MAX_MEMORY_KIB)?;
    Params::new(memory, conf.number("Password.Iterations", 1..=100)?, 1, None).map_err(|error| anyhow!("{error}"))
}

pub type Cost = Params;

type Job = Box<dyn FnOnce(&mut Vec<Block>) + Send>;

#[derive(Clone)]
pub struct Hasher {
    cost: Params,
    jobs: Sender<Job>,
    turns: Arc<Semaphore>,
}

/// The right to one hash. Turns are given in the order asked.
pub struct Turn<'a> {
    hasher: &'a Hasher,
    _permit: OwnedSemaphorePermit,
}

impl Hasher {
    pub fn start(cost: Params, threads: usize) -> Result<Self> {
        // Twice the threads, so that each has its next job ready.
        let (jobs, queue) = crossbeam::channel::bounded(2 * threads);
        for index in 0..threads {
            let queue = queue.clone();
            std::thread::Builder::new().name(format!("hash-{index}")).spawn(move || work(&queue))?;
        }
        Ok(Self { cost, jobs, turns: Arc::new(Semaphore::new(2 * threads)) })
    }

    pub async fn turn(&self) -> Turn<'_> {
        Turn { hasher: self, _permit: self.turns.clone().acquire_owned().await.expect("the semaphore is never closed") }
    }
}

impl Turn<'_> {
    /// The string to store, in PHC format.
    pub async fn hash(&self, password: &str) -> Result<String> {
        let mut salt = [0; 16];
        getrandom::fill(&mut salt)?;
        let (salt, cost) = (Salt::new(&salt)?, self.hasher.cost.clone());
        let stored = PasswordHash {
            algorithm: Algorithm::Argon2id.ident(),
            version: Some(Version::V0x13.into()),
            params: ParamsString::try_from(&cost)?,
            hash: Some(Output::new(&self.derive(password, salt, cost).await?)?),
            salt: Some(salt),
        };
        Ok(stored.to_string())
    }

    /// Without a stored hash it takes just as long and fails, so that timing shows no account names.
    pub async fn verify(&self, password: &str, stored: Option<&str>) -> Result<bool> {
        let Some(stored) = stored else { return self.hash(password).await.map(|_| false) };
        let stored = PasswordHash::new(stored)?;
        let cost = Params::try_from(&stored)?;
        let (Some(salt), Some(expected), ..=MAX_MEMORY_KIB) = (stored.salt, stored.hash, cost.m_cost()) else {
            anyhow::bail!("the stored password hash is damaged");
        };
        Ok(self.derive(password, salt, cost).await?[..].ct_eq(expected.as_bytes()).into())
    }

    async fn derive(&self, password: &str, salt: Salt, cost: Params) -> Result<[u8; HASH_BYTES]> {
        let (password, (done, result)) = (password.to_owned(), oneshot::channel());
        let job = move |memory: &mut Vec<Block>| {
            memory.resize(cost.block_count(), Block::default());
            let mut hash = [0; HASH_BYTES];
            let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, cost);
            let outcome = argon2.hash_password_into_with_memory(password.as_bytes(), &salt, &mut hash, &mut memory[..]);
            let _ = done.send(outcome.map(|()| hash));
        };
        self.hasher.jobs.try_send(Box::new(job)).map_err(|_| anyhow!("the password pool is full"))?;
        Ok(result.await??)
    }
}

fn work(queue: &Receiver<Job>) {
    // On Linux this lowers the calling thread alone. Elsewhere it would lower the whole process.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10);
    while let Ok(job) = queue.recv() {
        let mut memory = Vec::new();
        job(&mut memory);
        while let Ok(job) = queue.recv_timeout(KEEP_MEMORY) {
            job(&mut memory);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use argon2::PasswordVerifier;

    #[tokio::test]
    async fn hashes_are_standard_argon2id() {
        let hasher = Hasher::start(Params::new(64, 1, 1, None).unwrap(), 1).unwrap();
        let turn = hasher.turn().await;
        let stored = turn.hash("open sesame").await.unwrap();
        assert!(stored.starts_with("$argon2id$v=19$m=64,t=1,p=1$"));
        assert!(Argon2::default().verify_password(b"open sesame", &PasswordHash::new(&stored).unwrap()).is_ok());
        assert!(turn.verify("open sesame", Some(&stored)).await.unwrap());
        assert!(!turn.verify("Open sesame", Some(&stored)).await.unwrap());
        assert!(!turn.verify("open sesame", None).await.unwrap());
    }
}
