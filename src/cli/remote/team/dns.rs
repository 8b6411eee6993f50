//! Asking a name's authoritative servers whether they answer with its record.

use std::{
    collections::BTreeSet,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use hickory_resolver::{
    ResolverBuilder, TokioResolver,
    config::{NameServerConfig, ResolveHosts, ResolverConfig},
    net::{NetError, runtime::TokioRuntimeProvider},
    proto::rr::{Name, RData, Record, RecordType},
};

use crate::{gate::model::value, names::ancestry, resource::NameState, syntax::text::listed};

const PORT: u16 = 53;

fn absolute(name: &str) -> Result<Name, String> {
    Name::from_ascii(format!("{}.", name.trim_end_matches('.'))).map_err(|error| error.to_string())
}

/// A name that has no such record gives none.
async fn lookup(resolver: &TokioResolver, name: &str, record_type: RecordType) -> Result<Vec<Record>, String> {
    let name = absolute(name)?;
    match resolver.lookup(name.clone(), record_type).await {
        Ok(found) => Ok(found
            .answers()
            .iter()
            .filter(|own| own.name == name && own.record_type() == record_type)
            .cloned()
            .collect()),
        Err(error) if error.is_no_records_found() => Ok(Vec::new()),
        Err(error) => Err(error.to_string()),
    }
}

fn system() -> Result<TokioResolver, String> {
    TokioResolver::builder_tokio()
        .and_then(ResolverBuilder::build)
        .map_err(|error| format!("no resolver is set up: {error}"))
}

/// `text` is an address or a host, either with a port.
async fn addresses_of(text: &str) -> Result<Vec<SocketAddr>, String> {
    if let Ok(address) = text.parse().or_else(|_| text.parse().map(|ip: IpAddr| SocketAddr::new(ip, PORT))) {
        return Ok(vec![address]);
    }
    let (host, port) =
        text.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?))).unwrap_or((text, PORT));
    let found =
        system()?.lookup_ip(host).await.map_err(|error| format!("the server {text} has no address: {error}"))?;
    Ok(found.iter().map(|ip| SocketAddr::new(ip, port)).collect())
}

/// The names of the servers of the nearest zone above a name, as the system's resolver knows them.
async fn authorities(name: &str) -> Result<Vec<String>, String> {
    let resolver = system()?;
    for zone in ancestry(name) {
        let servers = lookup(&resolver, zone, RecordType::NS)
            .await
            .map_err(|cause| format!("the servers of {zone} are not known: {cause}"))?;
        if !servers.is_empty() {
            return Ok(servers.iter().map(|record| record.data.to_string()).collect());
        }
    }
    Err(format!("no zone above {name} has servers; name one with --server"))
}

fn asking(address: SocketAddr) -> Result<TokioResolver, NetError> {
    let mut server = NameServerConfig::udp_and_tcp(address.ip());
    server.connections.iter_mut().for_each(|connection| connection.port = address.port());
    let config = ResolverConfig::from_name_servers(vec![server]);
    let mut builder = TokioResolver::builder_with_config(config, TokioRuntimeProvider::default());
    let options = builder.options_mut();
    (options.recursion_desired, options.use_hosts_file) = (false, ResolveHosts::Never);
    (options.timeout, options.attempts) = (Duration::from_secs(2), 0);
    builder.build()
}

/// The first of a server's addresses that answers speaks for it.
async fn answer_of(addresses: &[SocketAddr], state: &NameState) -> Result<BTreeSet<String>, String> {
    // A proxy answers for a CNAME with addresses.
    let flattened = (state.indirect && state.record_type == "CNAME").then_some(RecordType::A);
    let types = state.record_type.parse::<RecordType>().into_iter().chain(flattened);
    let text = |record: &Record| match &record.data {
        RData::TXT(text) => String::from_utf8_lossy(&text.txt_data.concat()).into_owned(),
        other => value::canonical(&state.record_type, &other.to_string()),
    };
    let mut outcome = Err("it has no address".into());
    for address in addresses {
        outcome = async {
            let (resolver, mut values) = (asking(*address).map_err(|error| error.to_string())?, BTreeSet::new());
            for record_type in types.clone() {
                if values.is_empty() {
                    values.extend(lookup(&resolver, &state.name, record_type).await?.iter().map(text));
                }
            }
            Ok(values)
        }
        .await;
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// The error says which server is still waited for. Without `named` servers, it asks all of the zone's.
pub async fn check(state: &NameState, named: &[String]) -> Result<(), String> {
    let wanted: BTreeSet<String> =
        state.targets.iter().map(|target| value::canonical(&state.record_type, target)).collect();
    for text in if named.is_empty() { authorities(&state.name).await? } else { named.into() } {
        let found = answer_of(&addresses_of(&text).await?, state)
            .await
            .map_err(|cause| format!("{text} does not answer: {cause}"))?;
        let is_met = match () {
            () if state.indirect => !found.is_empty(),
            () if state.members.is_empty() => found == wanted,
            () => found.is_superset(&wanted),
        };
        if !is_met {
            let found = if found.is_empty() { "nothing".into() } else { listed(found) };
            return Err(format!("{text} answers {} {} with {found}", state.name, state.record_type));
        }
    }
    Ok(())
}
