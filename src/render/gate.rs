//! The pod of a gated operand: the provider, the view with the gate, and the collector.

use k8s_openapi::api::core::v1::{Container, EnvVar, Probe};

use super::{
    Coverage, Facts, METRICS_PORT_NAME, OPERAND, VIEW,
    arguments::FIRST_METRICS_PORT,
    canonical,
    containers::{self, Parts, container},
    digest, provider_sidecar,
    sidecars::{self, as_sidecar, probe, requests},
    unless_empty,
    volumes::Volumes,
};
use crate::{
    dialect::Dialect,
    names::Reading,
    resource::{
        Context,
        gate::{self, GateSettings, Position, RecordOptions},
        launch::{Arguments, Launch},
        providers::{Behaviour, Process, Zones, webhook::Webhook},
    },
    rules::ownership::Claim,
    syntax::{names, text::distinct},
};

/// The name of the container that runs the provider's half of external-dns.
pub const PROVIDER: &str = "provider";
const PROVIDER_METRICS_PORT: u16 = 7980;
/// Only for its probe. Its figures mean nothing, so the gate serves the usual port.
const COLLECTOR_METRICS_PORT: u16 = 7981;
/// Of the user's variables, the collector gets only these, since any other may be a credential.
const RUNTIME_VARIABLES: [&str; 4] = ["GOGC", "GOMAXPROCS", "GOMEMLIMIT", "TZ"];

/// One pod's share of a gated resource. The provider's port is fixed, so each process needs a pod.
pub(super) struct Slot<'a> {
    pub process: Process<'a>,
    /// It names the journal, so it does not depend on the order of the zones.
    pub id: String,
    position: Position,
    /// How many the resource has.
    count: usize,
}

/// There are none without a gate.
pub(super) fn slots<'a>(cx: &Context<'a>) -> Vec<Slot<'a>> {
    if !cx.spec.has_gate() {
        return Vec::new();
    }
    let processes = cx.spec.provider.block().processes(cx);
    let count = processes.len();
    let first = if count == 1 { Position::Only } else { Position::First };
    let slot = |(index, process): (usize, Process<'a>)| {
        let id = digest(format!("{} {}", process.provider, process.zone.unwrap_or_default()))[..10].to_owned();
        Slot { process, id, count, position: if index == 0 { first } else { Position::Further } }
    };
    processes.into_iter().enumerate().map(slot).collect()
}

impl Slot<'_> {
    pub fn ledger(&self, resource: &str) -> String {
        format!("{}-{}", gate::journal_prefix(resource), self.id)
    }

    fn settings(&self, cx: &Context<'_>, launch: &Launch, uid: &str) -> GateSettings {
        let (spec, safety) = (cx.spec, cx.spec.safety());
        let patterns = |entries: &[String]| distinct(entries.iter().map(|name| names::normal_domain(name)));
        let (txt_prefix, wildcard) = (spec.txt_prefix(), spec.wildcard_replacement());
        let mut claim = Claim::of(cx.name, spec);
        claim.only_reads = false;
        let listing_scope = (
            uid,
            claim,
            &launch.domains.0,
            (spec.registry_kind(), txt_prefix, spec.txt_suffix(), wildcard),
            spec.record_types(),
        );
        GateSettings {
            namespace: cx.settings.namespace.clone(),
            ledger: self.ledger(cx.name),
            listing_scope: digest(canonical(&listing_scope)),
            source_settings: source_settings(cx, launch),
            uid: uid.into(),
            provider: spec.provider.kind,
            process: self.process.provider.into(),
            sharers: if self.behaviour(cx).calls.is_shared { self.count.try_into().unwrap_or(u32::MAX) } else { 1 },
            page_size: self.page_size(cx),
            server: spec.provider.block().primary(),
            owner: spec.owner_id(cx.name).into_owned(),
            resource: cx.name.into(),
            position: self.position,
            dialect: cx.dialect(),
            registry: spec.registry_kind(),
            txt_prefix: txt_prefix.into(),
            txt_suffix: spec.txt_suffix().into(),
            key: None,
            domains: spec.domains.clone(),
            record_types: spec.record_types().into_iter().map(str::to_owned).collect(),
            tenants: spec.tenants.clone(),
            wildcard_replacement: wildcard.into(),
            zones: self.zones(cx),
            options: self.options(cx),
            interval_seconds: spec.interval_seconds().into(),
            max_deletions: safety.max_deletions(),
            max_updates: safety.max_updates(),
            deletion_delay_seconds: safety.deletion_delay_seconds(),
            protect: patterns(&safety.protect),
            transient: patterns(&safety.transient),
            shared: spec.sharing.as_ref().map(|sharing| patterns(&sharing.names)).unwrap_or_default(),
            drain: spec.sharing.as_ref().is_some_and(|sharing| sharing.drain == Some(true)),
            default_ttl: cx.default_ttl().map(i64::from),
            policy: spec.effective_policy(),
            dry_run: spec.is_dry_run(),
            purge: spec.is_purging(),
            provider_port: spec.provider.webhook_block().map(Webhook::port).filter(|port| *port != gate::PROVIDER_PORT),
        }
    }

    fn behaviour(&self, cx: &Context<'_>) -> &'static Behaviour {
        cx.spec.provider.kind.behaviour(self.process.provider)
    }

    fn page_size(&self, cx: &Context<'_>) -> Option<usize> {
        cx.spec.extra_values(&format!("--{}", self.behaviour(cx).calls.page_flag?)).last()?.parse().ok()
    }

    /// A zone's id may hold its name, which the gate needs where the provider does not tell.
    fn zones(&self, cx: &Context<'_>) -> Vec<String> {
        let (block, is_unnamed) = (cx.spec.provider.block(), matches!(self.behaviour(cx).zones, Zones::Unnamed { .. }));
        let named = self.process.zone.filter(|_| is_unnamed).and_then(|id| block.zone_name(id));
        block.served_zones().into_iter().chain(named).collect()
    }

    fn options(&self, cx: &Context<'_>) -> Option<RecordOptions> {
        let (traits, prefix) = (cx.spec.provider.traits(), cx.spec.source.annotation_prefix());
        // A second kind of process, such as Azure's private zones, takes none of the first one's options.
        let names = traits.record_options.iter().filter(|_| self.process.provider == traits.name);
        let names = names.map(|(annotation, option)| ((*annotation).to_owned(), option.replace("{prefix}", prefix)));
        (cx.dialect() == Dialect::V022 && cx.spec.provider.webhook_block().is_none())
            .then(|| RecordOptions { annotation_prefix: prefix.into(), names: names.collect() })
    }

    fn provider_arguments(&self, cx: &Context<'_>, launch: &Launch) -> Arguments {
        let mut args = Arguments::default();
        args.switch("webhook-server");
        // It insists on a source. v0.14 accepts the name `empty`, and then does not find it.
        args.flag("source", if cx.dialect() == Dialect::V014 { "fake" } else { "empty" });
        args.flag("policy", "sync");
        args.flag("provider", self.process.provider);
        args.flags("zone-id-filter", self.process.zone);
        args.flag("metrics-address", format!(":{PROVIDER_METRICS_PORT}"));
        // Here these bound the server's requests.
        args.flag("webhook-provider-read-timeout", "1m");
        args.flag("webhook-provider-write-timeout", "10m");
        [&launch.provider.args, &launch.domains].into_iter().for_each(|part| args.append(part));
        // It checks some of the user's flags, such as --create-ptr, against the record types.
        let is_shared =
            |flag: &&String| flag.starts_with("--annotation-prefix=") || flag.starts_with("--managed-record-types=");
        args.0.extend(launch.controller.0.iter().filter(is_shared).cloned());
        args.flag("log-level", cx.spec.log_level.unwrap_or_default().argument());
        let calls = &self.behaviour(cx).calls;
        if let Some(flag) = calls.page_flag.filter(|_| self.page_size(cx).is_none()) {
            args.flag(flag, calls.page_size);
        }
        args.0.extend(extra_arguments(cx));
        args
    }
}

fn extra_arguments(cx: &Context<'_>) -> impl Iterator<Item = String> {
    cx.spec.extra_args.iter().filter(|argument| !gate::is_pacing(argument)).map(|argument| argument.trim().to_owned())
}

fn collector_arguments(cx: &Context<'_>, launch: &Launch) -> Arguments {
    let (mut args, providers_own) = (Arguments::default(), format!("--{}", cx.spec.provider.traits().flag_prefix));
    args.flag("provider", "webhook");
    args.flag("webhook-provider-url", format!("http://{}", gate::ADDRESS));
    // The gate keeps a request waiting for up to the longest interval.
    args.flag("webhook-provider-read-timeout", "2h");
    args.flag("metrics-address", format!(":{COLLECTOR_METRICS_PORT}"));
    args.append(&launch.domains);
    // The gate keeps the ownership records.
    args.flag("registry", "noop");
    let is_of_registry = |flag: &&String| flag.starts_with("--registry=") || flag.starts_with("--txt-");
    args.0.extend(launch.controller.0.iter().filter(|flag| !is_of_registry(flag)).cloned());
    // It looks at its clock once a second, and with 1s here would often just miss a sync.
    args.flag("interval", "100ms");
    args.flag("log-level", cx.spec.log_level.unwrap_or_default().argument());
    args.flag("kubeconfig", sidecars::KUBECONFIG);
    args.0.extend(extra_arguments(cx).filter(|argument| !argument.starts_with(&providers_own)));
    args
}

/// See [`GateSettings::source_settings`].
fn source_settings(cx: &Context<'_>, launch: &Launch) -> String {
    let mut args = collector_arguments(cx, launch).0;
    args.retain(|flag| !["--log-", "--policy=", "--min-ttl="].iter().any(|start| flag.starts_with(start)));
    digest(canonical(&(&cx.image().reference, Reading::of(cx.spec, cx.dialect()), args)))
}

/// The collector's arguments, then each provider's.
pub(super) fn arguments(cx: &Context<'_>, launch: &Launch) -> Vec<Vec<String>> {
    let providers = slots(cx).into_iter().filter(|_| cx.spec.provider.webhook_block().is_none());
    let providers = providers.map(|slot| slot.provider_arguments(cx, launch).0);
    [collector_arguments(cx, launch).0].into_iter().chain(providers).collect()
}

/// external-dns opens its port only once its flags are read, and a busy node may take its time.
fn liveness(port: u16) -> Probe {
    Probe { timeout_seconds: Some(10), failure_threshold: Some(6), ..probe("/healthz", port, 20) }
}

/// Plain external-dns exits when its session has ended, and so signs in again. As a server it only reports errors.
fn provider_liveness(provider: &Behaviour) -> Probe {
    if !provider.signs_in_once {
        return liveness(PROVIDER_METRICS_PORT);
    }
    let probe = probe(gate::PROVIDER_HEALTH_PATH, FIRST_METRICS_PORT, 5);
    // The gate starts later, and needs a moment to try again after a restart.
    Probe { initial_delay_seconds: Some(60), timeout_seconds: Some(10), ..probe }
}

/// Go lets its heap double between collections, and keeps caches for each core of the node. With two such processes,
/// that would be most of the pod's memory.
fn with_small_heap(mut env: Vec<EnvVar>) -> Vec<EnvVar> {
    for (name, value) in [("GOGC", "25"), ("GOMAXPROCS", "1")] {
        if env.iter().all(|variable| variable.name != name) {
            env.push(EnvVar { name: name.into(), value: Some(value.into()), value_from: None });
        }
    }
    env
}

fn external_dns(cx: &Context<'_>, name: &str, args: &Arguments, port: u16, (cpu, memory): (&str, &str)) -> Container {
    let base = container(cx, name, &cx.image().reference, &args.0);
    let unset = cx.spec.workload().resources.is_none();
    let resources = base.resources.clone().or_else(|| unset.then(|| requests(cpu, memory)));
    Container { resources, liveness_probe: Some(liveness(port)), ..base }
}

/// Cloud webhooks would give the pod's identity to every container.
pub(super) fn pod_annotations(cx: &Context<'_>) -> Vec<(&'static str, String)> {
    let skipped = [("eks.amazonaws.com/skip-containers", ","), ("azure.workload.identity/skip-containers", ";")];
    let skipped = skipped.into_iter().filter(|_| cx.spec.provider.is_keyless());
    skipped.map(|(key, separator)| (key, [OPERAND, VIEW].join(separator))).collect()
}

pub(super) fn parts(cx: &Context<'_>, launch: &Launch, facts: &Facts<'_>, slot: &Slot<'_>) -> Parts {
    let (mut volumes, coverage): (_, &Coverage) = (Volumes::default(), facts.coverage);
    let mut sidecars = match cx.spec.provider.webhook_block() {
        Some(webhook) => provider_sidecar::containers(cx, webhook, &mut volumes),
        None => vec![as_sidecar(Container {
            env: Some(with_small_heap(containers::provider_environment(cx, &launch.provider))),
            env_from: launch.provider.env_from_credentials.then(|| containers::all_credentials(cx)),
            volume_mounts: unless_empty(volumes.for_provider(cx, &launch.provider)),
            liveness_probe: Some(provider_liveness(slot.behaviour(cx))),
            ..external_dns(cx, PROVIDER, &slot.provider_arguments(cx, launch), PROVIDER_METRICS_PORT, ("10m", "24Mi"))
        })],
    };
    let view = sidecars::view(cx, coverage, Some(&slot.settings(cx, launch, facts.uid)), &mut volumes);
    let variables =
        cx.spec.workload().env.iter().filter(|variable| RUNTIME_VARIABLES.contains(&variable.name.as_str()));
    let collector = Container {
        // The gate answers here. The port is declared where an ungated pod has it, so that scrapes keep their labels.
        ports: Some(vec![containers::port(METRICS_PORT_NAME.into(), FIRST_METRICS_PORT)]),
        env: Some(with_small_heap(variables.map(containers::user_variable).collect())),
        volume_mounts: Some(vec![sidecars::kubeconfig(&mut volumes)]),
        ..external_dns(cx, OPERAND, &collector_arguments(cx, launch), COLLECTOR_METRICS_PORT, ("5m", "44Mi"))
    };
    // Left alone, glibc raises this as a listing is freed, and then never gives such memory back.
    let threshold = EnvVar { name: "MALLOC_MMAP_THRESHOLD_".into(), value: Some("131072".into()), value_from: None };
    let env = Some([threshold].into_iter().chain(containers::encryption_key(cx)).collect());
    sidecars.push(Container { env, liveness_probe: Some(liveness(sidecars::VIEW_HEALTH_PORT)), ..view });
    // They stop in the opposite order, so the gate can finish a batch.
    Parts { containers: vec![collector], sidecars, volumes }
}
