//! `worldtool check`: what `reload` checks, with no server.

use crate::world::WorldOptions;
use anyhow::{Result, ensure};
use gridrealm_content::{Content, ContentSettings, demo};
use gridrealm_shared::database::{Database, Kind};

pub fn run(options: &WorldOptions) -> Result<()> {
    let conf = options.conf()?;
    let settings = ContentSettings::read(&conf)?;
    ensure!(
        Database::from_conf(Kind::World, &conf)?.exists(),
        "WorldDatabaseInfo is {}, and there is no such file; run this where the worldserver runs, or give -c",
        conf.text("WorldDatabaseInfo")
    );
    let content = options.with_database(async |database| {
        if conf.flag("DemoWorld")? {
            demo::install_if_empty(database).await?;
        }
        let mut content = Content::load(database.clone(), settings).await?;
        content.check_every_spawn().await.map(|()| content)
    })?;
    let (catalog, faults) = (&content.catalog, content.faults.errors.iter().chain(&content.faults.loose_ends));
    let count = faults.inspect(|fault| println!("{fault}")).count();
    ensure!(count == 0, "faults found: {count}");
    let (maps, creatures, spells) = (content.maps.len(), catalog.creatures.len(), catalog.spells.len());
    println!(
        "No faults in {maps} maps, {creatures} creature templates, {spells} spells and {} scripts.",
        catalog.scripts.count()
    );
    Ok(())
}
