//! The settings and the records that tests start from.

use external_dns_operator::{
    dialect::Dialect,
    gate::model::Endpoint,
    resource::{
        Limit, Policy, RegistryType,
        gate::{GateSettings, Position},
        providers::ProviderType,
    },
};

use super::provider::ZONE;

pub fn settings(provider: ProviderType) -> GateSettings {
    GateSettings {
        namespace: "n".into(),
        ledger: "l".into(),
        listing_scope: "scope".into(),
        source_settings: "first".into(),
        owner: "us".into(),
        resource: "public".into(),
        uid: "uid".into(),
        position: Position::Only,
        provider,
        process: provider.traits().name.into(),
        sharers: 1,
        server: (provider == ProviderType::RFC2136).then(|| ("ns".into(), 53)),
        page_size: None,
        dialect: Dialect::V022,
        registry: RegistryType::TXT,
        txt_prefix: "p-".into(),
        txt_suffix: String::new(),
        key: None,
        domains: Vec::new(),
        record_types: ["A", "AAAA", "CNAME"].map(String::from).into(),
        tenants: None,
        wildcard_replacement: String::new(),
        zones: vec![ZONE.into()],
        options: None,
        interval_seconds: 60,
        max_deletions: Limit::Percent(30),
        max_updates: None,
        deletion_delay_seconds: 120,
        protect: Vec::new(),
        transient: Vec::new(),
        shared: Vec::new(),
        drain: false,
        default_ttl: None,
        policy: Policy::Sync,
        dry_run: false,
        purge: false,
        provider_port: None,
    }
}

pub fn host(label: &str) -> String {
    format!("{label}.{ZONE}")
}

/// A record of LABEL.example.com, whose type follows from the targets, as for an Ingress.
pub fn record(label: &str, targets: &str) -> Endpoint {
    let record_type = match targets.split(',').next().unwrap().parse::<std::net::IpAddr>() {
        Ok(address) if address.is_ipv4() => "A",
        Ok(_) => "AAAA",
        Err(_) => "CNAME",
    };
    Endpoint { targets: targets.split(',').map(String::from).collect(), ..Endpoint::new(&host(label), record_type, "") }
}
