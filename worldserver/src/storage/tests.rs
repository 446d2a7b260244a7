use super::*;
use gridrealm_game::Location;
use gridrealm_shared::database::{Database, Kind};

async fn store_with_a_character() -> (tempfile::TempDir, Store, Character) {
    let folder = tempfile::tempdir().unwrap();
    let database = Database::sqlite(Kind::Characters, folder.path().join("c.sqlite")).open().await.unwrap();
    let store = Store::start(database, Mailbox::new().0, InjectedDelay::default()).await.unwrap();
    let list =
        store.characters(1, ListEdit::Create { name: "Ann".into(), class: 1, faction: 0, limit: 1 }).await.unwrap();
    let character = store.claim_character(1, list[0].id).await.unwrap();
    (folder, store, character)
}

fn save_at(character: &Character, x: f32) -> Save {
    let location = Some(Location { map: 7, instance: 0, point: glam::Vec3::new(x, 2.0, 3.0), facing: 1.0 });
    Save::Character(Box::new(Character { location, ..character.clone() }))
}

async fn stored_x(store: &Store, character: &Character) -> f32 {
    store.claim_character(1, character.id).await.unwrap().location.unwrap().point.x
}

#[tokio::test]
async fn a_load_sees_the_saves_before_it_and_fences_off_those_after() {
    let (_folder, store, old) = store_with_a_character().await;
    (1..=500).for_each(|x| store.save(save_at(&old, x as f32)));
    assert_eq!(store.backlog(), 1);
    assert_eq!(stored_x(&store, &old).await, 500.0);
    store.save(save_at(&old, 9.0));
    assert_eq!(stored_x(&store, &old).await, 500.0);
    assert_eq!(store.claim_character(2, old.id).await.unwrap_err().reason(), Reason::NotFound);
}

#[tokio::test]
async fn a_map_built_earlier_cannot_write() {
    let (_folder, store, _) = store_with_a_character().await;
    let (old, new) =
        (store.claim_map(MapKey::open(7)).await.unwrap().epoch, store.claim_map(MapKey::open(7)).await.unwrap().epoch);
    let at = GameTime::from_millis(5000);
    store.save(Save::Map(MapKey::open(7), old, MapSave::Respawn(1, Some(at))));
    store.save(Save::Map(MapKey::open(7), new, MapSave::Respawn(2, Some(at))));
    assert_eq!(store.claim_map(MapKey::open(7)).await.unwrap().respawns, [(2, at)]);
}

#[tokio::test]
async fn a_batch_that_is_already_in_is_not_applied_again() {
    let (_folder, store, character) = store_with_a_character().await;
    let id = store.0.queue.lock().last_id + 1;
    for x in [1.0, 2.0] {
        writer::commit(&store.0, &mut vec![Change::Save(save_at(&character, x))], id).await.unwrap();
    }
    store.0.queue.lock().last_id = id;
    assert_eq!(stored_x(&store, &character).await, 1.0);
}

#[tokio::test]
async fn deleted_characters_do_not_pile_up_and_ids_are_never_reused() {
    let (_folder, store, first) = store_with_a_character().await;
    for expected in first.id + 1..80 {
        let list =
            store.characters(2, ListEdit::Create { name: "Bob".into(), class: 1, faction: 0, limit: 1 }).await.unwrap();
        assert_eq!(list[0].id, expected);
        store.characters(2, ListEdit::Delete(expected)).await.unwrap();
    }
    let rows: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM characters").fetch_one(&store.0.database).await.unwrap();
    assert_eq!(rows as usize, 1 + queries::KEPT_DELETIONS);
}
