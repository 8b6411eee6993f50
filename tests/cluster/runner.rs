//! Starts the clusters of each tier that the machine allows, several at a time, and runs this program inside each.

use std::{
    collections::BTreeSet,
    io::{BufRead, BufReader},
    process::{Command, ExitCode, Stdio},
    sync::Mutex,
    time::Instant,
};

use harness::{
    LEFT_OUT,
    ecosystem::Tool,
    operand,
    process::{is_installed, run},
};
use libtest_mimic::{Arguments, Completion, Trial};

const NODE_PROGRAMS: &[&str] = &["containerd", "ctr", "runc", "busybox", "iptables", "conntrack", "ip", "unshare"];

pub struct Test {
    pub path: &'static str,
    pub body: fn(),
    pub needs: &'static [Need],
}

/// What a test needs beyond its tier.
pub enum Need {
    Dialect(&'static str),
    Program(&'static str),
    /// Another project's programs, and its CRDs.
    Tool(&'static Tool),
}

pub struct Tier {
    pub name: &'static str,
    pub on_node: bool,
    pub real_operand: bool,
    pub programs: &'static [&'static str],
    /// The modules that run in each of its clusters.
    pub clusters: &'static [&'static [&'static [Test]]],
}

impl Tier {
    fn is_required(&self) -> bool {
        std::env::var("REQUIRE_TIERS").unwrap_or_default().split(',').any(|name| name == self.name)
    }

    /// Why it cannot run here.
    fn obstacle(&self) -> Option<String> {
        if self.real_operand && !operand::is_at_hand() {
            return Some("external-dns is not on PATH, and EXTERNAL_DNS_BIN is not set".into());
        }
        if self.on_node && run("id", &["-u"]).trim() != "0" {
            return Some("a node needs root".into());
        }
        let needed = self.programs.iter().chain(if self.on_node { NODE_PROGRAMS } else { &[] });
        let missing: Vec<&str> = needed.copied().filter(|program| !is_installed(program)).collect();
        (!missing.is_empty()).then(|| format!("these are not on PATH: {}", missing.join(", ")))
    }

    fn obstacle_to(&self, test: &Test) -> Option<String> {
        test.needs.iter().find_map(|need| match *need {
            Need::Dialect(dialect) if dialect != operand::dialect() => Some(format!("it needs external-dns {dialect}")),
            Need::Program(program) if !is_installed(program) => {
                assert!(!self.is_required(), "{program} is not on PATH");
                Some(format!("{program} is not on PATH"))
            }
            Need::Tool(tool) => tool.obstacle().inspect(|obstacle| assert!(!self.is_required(), "{obstacle}")),
            _ => None,
        })
    }

    fn trial(&'static self, test: &'static Test) -> Trial {
        let name = format!("{}::{}", self.name, test.path.trim_start_matches("cluster::"));
        Trial::ignorable_test(name.clone(), move || {
            if let Some(obstacle) = self.obstacle_to(test) {
                harness::leave_out(&name, &obstacle);
                return Ok(Completion::ignored());
            }
            let start = Instant::now();
            (if self.on_node { harness::node::reset } else { harness::resources::delete_all })();
            let _logs = self.on_node.then(|| harness::node::LogsOnFailure);
            (test.body)();
            print!("{} s, ", start.elapsed().as_secs());
            Ok(Completion::Completed)
        })
    }
}

struct Cluster {
    tier: &'static Tier,
    index: usize,
}

struct Outcome {
    summary: String,
    is_fine: bool,
}

impl Cluster {
    fn name(&self) -> String {
        match self.tier.clusters.len() {
            1 => self.tier.name.into(),
            count => format!("{} {}/{count}", self.tier.name, self.index + 1),
        }
    }

    fn trials(&self) -> Vec<Trial> {
        self.tier.clusters[self.index].iter().copied().flatten().map(|test| self.tier.trial(test)).collect()
    }

    /// Why it is not worth starting: the tier's obstacle, or one for every test.
    fn obstacle(&self) -> Option<String> {
        self.tier.obstacle().or_else(|| {
            let tests = self.tier.clusters[self.index].iter().copied().flatten();
            let obstacles: BTreeSet<String> = tests.map(|test| self.tier.obstacle_to(test)).collect::<Option<_>>()?;
            Some(Vec::from_iter(obstacles).join("; "))
        })
    }

    /// With several `jobs`, its output is held back until the end, so that it does not mix with another's.
    fn run(&self, jobs: usize) -> Outcome {
        let (name, alone) = (self.name(), jobs == 1);
        if let Some(obstacle) = self.obstacle() {
            let summary = format!("tier {name}: {LEFT_OUT}, because {obstacle}");
            return Outcome { summary, is_fine: !self.tier.is_required() };
        }
        let operand = self.tier.real_operand.then(|| format!(", with external-dns {}", operand::dialect()));
        let title = format!("tier {name}{}", operand.unwrap_or_default());
        println!("{title}: started");
        let (start, (reader, writer)) = (Instant::now(), std::io::pipe().unwrap());
        let mut child = Command::new(harness::repository("scripts/with-cluster.sh"))
            .args(self.tier.on_node.then_some("--node"))
            .arg(std::env::current_exe().unwrap())
            .args(std::env::args().skip(1))
            .env("TEST_CLUSTER", &name)
            // Kubernetes and Helm then collect less garbage and wake fewer threads. Pods inherit neither.
            .env("GOGC", "400")
            .env("GOMAXPROCS", cores().div_ceil(jobs).to_string())
            .stdin(Stdio::null())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let mut lines = Vec::new();
        for line in BufReader::new(reader).split(b'\n') {
            let line = String::from_utf8_lossy(&line.unwrap()).into_owned();
            if alone {
                println!("{line}");
            }
            lines.push(line);
        }
        let is_fine = child.wait().unwrap().success();
        if !alone {
            println!("\n=== {title}\n{}", lines.join("\n"));
        }
        let verdict =
            format!("{title}: {} in {} s", if is_fine { "passed" } else { "FAILED" }, start.elapsed().as_secs());
        lines.retain(|line| line.starts_with(LEFT_OUT));
        lines.insert(0, verdict);
        Outcome { summary: lines.join("\n  "), is_fine }
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn main(tiers: &'static [Tier]) -> ExitCode {
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    let clusters = tiers.iter().flat_map(|tier| (0..tier.clusters.len()).map(move |index| Cluster { tier, index }));
    let current = std::env::var("TEST_CLUSTER").ok();
    if current.is_some() || arguments.list {
        let clusters = clusters.filter(|cluster| current.as_ref().is_none_or(|name| *name == cluster.name()));
        return libtest_mimic::run(&arguments, clusters.flat_map(|cluster| cluster.trials()).collect()).exit_code();
    }

    let chosen: Vec<Cluster> =
        clusters.filter(|cluster| cluster.trials().iter().any(|trial| !arguments.is_filtered_out(trial))).collect();
    let jobs = usize::try_from(harness::setting("TEST_JOBS", 7)).unwrap().min(chosen.len()).max(1);
    let waiting = Mutex::new(chosen.iter());
    let next = || waiting.lock().unwrap().next();
    let work = || std::iter::from_fn(next).map(|cluster| cluster.run(jobs)).collect::<Vec<_>>();
    let mut outcomes: Vec<Outcome> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    outcomes.sort_by(|a, b| a.summary.cmp(&b.summary));
    outcomes.iter().for_each(|outcome| println!("{}", outcome.summary));
    if outcomes.iter().all(|outcome| outcome.is_fine) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
