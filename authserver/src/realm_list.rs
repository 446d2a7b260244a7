//! The realm list as one client should get it.

use dashmap::DashSet;
use gridrealm_shared::realms::Realm;
use std::net::IpAddr;

#[derive(Default)]
pub struct Advertiser {
    warned_of: DashSet<u32>,
}

impl Advertiser {
    pub fn advertise(&self, realms: Vec<Realm>, client: IpAddr) -> Vec<gridrealm_proto::Realm> {
        let advertise = |realm: Realm| {
            if let Some(warning) = unreachable_warning(&realm, client).filter(|_| self.warned_of.insert(realm.id)) {
                tracing::warn!(target: "auth", "{warning}");
            }
            let Realm { id, name, host, port, tls, online, population, player_limit, .. } = realm;
            gridrealm_proto::Realm { id, name, host, port: port.into(), tls, online, population, player_limit }
        };
        realms.into_iter().map(advertise).collect()
    }
}

fn unreachable_warning(realm: &Realm, client: IpAddr) -> Option<String> {
    let host_is_loopback = realm.host == "localhost" || realm.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let setting = match () {
        () if client.to_canonical().is_loopback() => return None,
        () if realm.loopback_only => "BindIP",
        () if host_is_loopback => "Realm.Host",
        () => return None,
    };
    Some(format!(
        "{client} cannot reach the realm {}, which has a loopback address; change {setting} in its worldserver.conf",
        realm.name
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loopback_realm_offered_to_a_remote_client_names_the_setting() {
        let (remote, local) = ("192.0.2.9".parse().unwrap(), "127.0.0.1".parse().unwrap());
        let bound = Realm { loopback_only: true, ..Realm::default() };
        let named = Realm { host: "127.0.0.1".into(), ..Realm::default() };
        assert!(unreachable_warning(&bound, remote).unwrap().contains("BindIP"));
        assert!(unreachable_warning(&named, remote).unwrap().contains("Realm.Host"));
        assert_eq!(unreachable_warning(&bound, local), None);
        assert_eq!(unreachable_warning(&Realm::default(), remote), None);
    }
}
