//! The arguments of external-dns.

use super::{Coverage, sidecars};
use crate::resource::{
    Context,
    launch::{Arguments, Launch},
    providers::Process,
};

pub const FIRST_METRICS_PORT: u16 = 7979;

/// Of a process that both plans and writes.
pub(super) fn whole(
    cx: &Context<'_>,
    launch: &Launch,
    coverage: &Coverage,
    process: &Process<'_>,
    port: u16,
) -> Arguments {
    let (spec, mut args) = (cx.spec, Arguments::default());
    args.flag("provider", process.provider);
    args.flags("zone-id-filter", process.zone);
    args.flag("metrics-address", format!(":{port}"));
    [&launch.provider.args, &launch.domains, &launch.controller].into_iter().for_each(|part| args.append(part));
    args.flags("interval", spec.interval_seconds.map(|seconds| format!("{seconds}s")));
    args.flag("log-level", spec.log_level.unwrap_or_default().argument());
    if spec.is_dry_run() {
        args.switch("dry-run");
    }
    if sidecars::has_view(cx, coverage) {
        // In a pod, --server alone is ignored.
        args.flag("kubeconfig", sidecars::KUBECONFIG);
    }
    args.0.extend(spec.extra_args.iter().map(|argument| argument.trim().to_owned()));
    args
}

/// Each process's arguments, as it receives them.
pub fn arguments(cx: &Context<'_>, coverage: &Coverage) -> Vec<Vec<String>> {
    let (launch, processes) = (Launch::of(cx), cx.spec.provider.block().processes(cx));
    if cx.spec.has_gate() {
        return super::gate::arguments(cx, &launch);
    }
    processes
        .iter()
        .zip(FIRST_METRICS_PORT..)
        .map(|(process, port)| whole(cx, &launch, coverage, process, port).0)
        .collect()
}
