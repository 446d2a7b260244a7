//! Commits whatever has gathered in the stream, as one synced transaction, again and again.

use super::{Change, MapSave, Owner, Reply, Request, Save, SaveKey, Stream, maps, queries};
use gridrealm_content::InjectedDelay;
use gridrealm_proto::Refusal;
use gridrealm_shared::logging::Repeats;
use gridrealm_shared::rate::{Bucket, Rate};
use sqlx::AnyConnection;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tracing::{error, info};

/// Saves that nobody waits for gather this long, to share a commit.
const GATHER: Duration = Duration::from_millis(250);
/// A commit has a fixed cost, so a steady stream of requests is made to share them. A lone one never waits.
const COMMIT_RATE: Rate = Rate::per_second(25, 25);
const RETRY: Duration = Duration::from_millis(500);

/// What to do once the transaction has committed.
#[derive(Default)]
pub(super) struct Confirmations {
    replies: Vec<Box<dyn FnOnce() + Send>>,
    pub rejected: Vec<Owner>,
    /// The map whose epoch was last found to be current.
    checked: Option<Owner>,
}

pub async fn run(stream: Arc<Stream>, delay: InjectedDelay, rejected: impl Fn(Owner)) {
    let mut commits = Bucket::full(Instant::now());
    loop {
        stream.has_changes.notified().await;
        let _ = tokio::time::timeout(GATHER, stream.has_request.notified()).await;
        if let Some(wait) = Some(commits.wait(COMMIT_RATE, Instant::now())).filter(|wait| !wait.is_zero()) {
            tokio::time::sleep(wait).await;
        }
        let (mut changes, last_id) = {
            let queue = &mut *stream.queue.lock();
            queue.being_written = queue.saves.drain().count();
            (std::mem::take(&mut queue.changes), queue.last_id)
        };
        if changes.is_empty() {
            continue;
        }
        commits.take(COMMIT_RATE, Instant::now());
        delay.wait().await;
        let mut failures = Repeats::default();
        let confirmations = loop {
            match commit(&stream, &mut changes, last_id).await {
                Ok(confirmations) => break confirmations,
                Err(cause) if failures.is_worth_logging() => {
                    error!(target: "sql", "the characters database failed; saves are kept and will be retried: {cause}");
                }
                Err(_) => {}
            }
            changes.retain(|change| matches!(change, Change::Save(_)));
            refuse_requests(&stream);
            tokio::time::sleep(RETRY).await;
        };
        {
            let mut queue = stream.queue.lock();
            queue.being_written = 0;
            queue.rejected += confirmations.rejected.len();
            if std::mem::take(&mut queue.is_failing) {
                info!(target: "sql", "the characters database is back");
            }
        }
        // First, so that nothing of a rejected save is confirmed.
        confirmations.rejected.into_iter().for_each(&rejected);
        confirmations.replies.into_iter().for_each(|reply| reply());
    }
}

/// Nobody waits out an outage: those who have asked, and who ask until it ends, are told at once.
fn refuse_requests(stream: &Stream) {
    let queue = &mut *stream.queue.lock();
    queue.is_failing = true;
    queue.changes.retain(|change| matches!(change, Change::Save(_)));
    let key = |(index, change): (usize, &Change)| {
        if let Change::Save(save) = change { Some((save.key(), index)) } else { None }
    };
    queue.saves = queue.changes.iter().enumerate().filter_map(key).collect();
}

/// Takes the requests out of `changes` and leaves the saves, for a retry.
pub(super) async fn commit(stream: &Stream, changes: &mut Vec<Change>, last_id: i64) -> sqlx::Result<Confirmations> {
    let (mut transaction, mut confirmations) = (stream.database.begin().await?, Confirmations::default());
    // An earlier try may have committed although it reported a failure.
    if !queries::advance_stream(&mut transaction, &stream.id, last_id).await? {
        return Ok(confirmations);
    }
    let mut outcome = Ok(());
    for change in std::mem::take(changes) {
        match change {
            Change::Save(save) => {
                if outcome.is_ok() {
                    outcome = apply_save(&mut transaction, &save, &mut confirmations).await;
                }
                changes.push(Change::Save(save));
            }
            Change::Request(request) if outcome.is_ok() => {
                outcome = answer(&mut transaction, request, &mut confirmations).await
            }
            Change::Request(_) => {}
        }
    }
    outcome?;
    transaction.commit().await?;
    Ok(confirmations)
}

async fn apply_save(database: &mut AnyConnection, save: &Save, confirmations: &mut Confirmations) -> sqlx::Result<()> {
    let owner = if let SaveKey::Owned(owner, _) = save.key() { Some(owner) } else { None };
    match save {
        Save::Character(character) => {
            let is_accepted = queries::save_character(database, character).await?;
            confirmations.rejected.extend(owner.filter(|_| !is_accepted));
        }
        &Save::Map(key, epoch, _)
            if confirmations.checked != owner && !maps::is_current(database, key, epoch).await? =>
        {
            confirmations.rejected.extend(owner)
        }
        &Save::Map(key, epoch, ref save) => {
            confirmations.checked = owner;
            match save {
                &MapSave::Respawn(spawn, at) => maps::save_respawn(database, key, spawn, at).await?,
                MapSave::Variables(variables) => maps::save_variables(database, key, epoch, variables).await?,
            }
        }
        Save::Group(group, members) => maps::save_group(database, *group, members).await?,
        Save::Binding(instance, binding) => maps::save_binding(database, *instance, binding).await?,
        &Save::Reset(key) => maps::reset(database, key).await?,
    }
    Ok(())
}

async fn answer(database: &mut AnyConnection, request: Request, confirmations: &mut Confirmations) -> sqlx::Result<()> {
    fn later<T: Send + 'static>(reply: Reply<T>, answer: Result<T, Refusal>) -> Box<dyn FnOnce() + Send> {
        Box::new(move || _ = reply.send(answer))
    }
    let reply = match request {
        Request::Characters(account, edit, reply) => later(reply, queries::edit_list(database, account, edit).await?),
        Request::ClaimCharacter(account, id, reply) => {
            later(reply, queries::claim_character(database, account, id).await?)
        }
        Request::ClaimMap(map, reply) => {
            confirmations.checked = None;
            later(reply, Ok(maps::claim_map(database, map).await?))
        }
        Request::Flush(reply) => later(reply, Ok(())),
    };
    confirmations.replies.push(reply);
    Ok(())
}
