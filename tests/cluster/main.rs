//! Tests against real Kubernetes programs, in tiers by what they need.
//!
//! Run by cargo, this starts a cluster for each tier that the machine allows and runs itself inside it. The tests of
//! a tier share that cluster, one after another, because the CRD and the webhooks are cluster-wide.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "test code")]

/// Lists a module's tests.
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub const TESTS: &[crate::Test] = &[$((concat!(module_path!(), "::", stringify!($test)), $test)),*];
    };
}

mod admission;
mod availability;
mod certificates;
mod chart;
mod compatibility;
mod connections;
mod credentials;
mod lifecycle;
mod monitoring;
mod namespaces;
mod oracles;
mod reconcile;
mod records;
mod soak;
mod sync_status;
mod view;

use std::process::{Command, ExitCode};

use harness::process::{is_installed, run};
use libtest_mimic::{Arguments, Trial};

type Test = (&'static str, fn());

struct Tier {
    name: &'static str,
    on_node: bool,
    programs: &'static [&'static str],
    modules: &'static [&'static [Test]],
}

const NODE_PROGRAMS: &[&str] = &["containerd", "ctr", "runc", "busybox", "iptables", "conntrack", "ip", "unshare"];

const TIERS: [Tier; 4] = [
    Tier {
        name: "control-plane",
        on_node: false,
        programs: &[],
        modules: &[
            chart::TESTS,
            admission::TESTS,
            connections::TESTS,
            oracles::TESTS,
            reconcile::TESTS,
            credentials::TESTS,
            namespaces::TESTS,
            certificates::TESTS,
            compatibility::TESTS,
            view::TESTS,
            soak::TESTS,
        ],
    },
    Tier { name: "prometheus", on_node: false, programs: &["prometheus", "promtool"], modules: &[monitoring::TESTS] },
    Tier {
        name: "node",
        on_node: true,
        programs: &[],
        modules: &[sync_status::TESTS, availability::TESTS, lifecycle::TESTS],
    },
    Tier {
        name: "operand",
        on_node: true,
        programs: &["named", "dig", "pdns_server", "sqlite3"],
        modules: &[records::TESTS],
    },
];

impl Tier {
    fn trials(&self) -> Vec<Trial> {
        let reset = if self.on_node { harness::node::reset } else { harness::resources::delete_all };
        let trial = |&(path, test): &Test| {
            Trial::test(format!("{}::{}", self.name, path.trim_start_matches("cluster::")), move || {
                reset();
                test();
                Ok(())
            })
        };
        self.modules.iter().copied().flatten().map(trial).collect()
    }

    /// Why it cannot run here.
    fn obstacle(&self) -> Option<String> {
        if self.name == "operand" && std::env::var_os("EXTERNAL_DNS_BIN").is_none() {
            return Some("EXTERNAL_DNS_BIN does not name an external-dns binary".into());
        }
        if self.on_node && run("id", &["-u"]).trim() != "0" {
            return Some("a node needs root".into());
        }
        let needed = self.programs.iter().chain(if self.on_node { NODE_PROGRAMS } else { &[] });
        let missing: Vec<&str> = needed.copied().filter(|program| !is_installed(program)).collect();
        (!missing.is_empty()).then(|| format!("these are not on PATH: {}", missing.join(", ")))
    }

    fn run_in_new_cluster(&self) -> bool {
        Command::new(harness::repository("scripts/with-cluster.sh"))
            .args(self.on_node.then_some("--node"))
            .arg(std::env::current_exe().unwrap())
            .args(std::env::args().skip(1))
            .env("TEST_TIER", self.name)
            .status()
            .unwrap()
            .success()
    }
}

fn main() -> ExitCode {
    harness::BINARY.get_or_init(|| env!("CARGO_BIN_EXE_external-dns-operator").into());
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    let current = std::env::var("TEST_TIER").ok();
    if current.is_some() || arguments.list {
        let tiers = TIERS.iter().filter(|tier| current.as_ref().is_none_or(|name| name == tier.name));
        return libtest_mimic::run(&arguments, tiers.flat_map(Tier::trials).collect()).exit_code();
    }

    let required = std::env::var("REQUIRE_TIERS").unwrap_or_default();
    let (mut summary, mut passed) = (Vec::new(), true);
    for tier in TIERS.iter().filter(|tier| tier.trials().iter().any(|trial| !arguments.is_filtered_out(trial))) {
        let (verdict, fine) = match tier.obstacle() {
            Some(obstacle) => {
                (format!("LEFT OUT, because {obstacle}"), !required.split(',').any(|name| name == tier.name))
            }
            None if tier.run_in_new_cluster() => ("passed".into(), true),
            None => ("FAILED".into(), false),
        };
        summary.push(format!("tier {}: {verdict}", tier.name));
        passed &= fine;
    }
    println!("{}", summary.join("\n"));
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
