//! What a whole gated pod costs, beside plain external-dns with `--events`. Each writes to its own BIND.

use std::time::{Duration, Instant};

use harness::{
    Json, api,
    dns::Server,
    node, operand, pause,
    process::{Usage, shell},
};
use serde_json::{Value, json};

use crate::{
    Figures,
    gated::{self, APPS, NAME, PORT, publish, resolves, time_to_dns},
    median, number,
    subject::{side_by_side, time_until},
};

const RIVALS: [(&str, u16); 2] = [(NAME, PORT), ("plain", 5301)];
const SAMPLES: u32 = 5;
const WINDOW: u32 = 60;
const NEIGHBOURS: u32 = 2000;

/// The name and the process of each container.
fn containers(resource: &str) -> Vec<(String, Usage)> {
    let (tasks, pod) = (shell("ctr --namespace k8s.io tasks list"), node::pods(resource).remove(0));
    let statuses = ["initContainerStatuses", "containerStatuses"].map(|list| pod["status"][list].items());
    let usage = |status: &Value| {
        let task = tasks.lines().find(|line| line.starts_with(&status["containerID"].text()["containerd://".len()..]));
        (status["name"].text().into(), Usage(task.unwrap().split_whitespace().nth(1).unwrap().parse().unwrap()))
    };
    statuses.into_iter().flatten().map(usage).collect()
}

/// A row for each of the gate's containers, for plain external-dns, and for the ratio.
fn compared(figure: &str, names: &[&String], values: &[f64]) -> Figures {
    let (plain, ours) = values.split_last().unwrap();
    let mut rows: Figures = names.iter().zip(ours).map(|(name, value)| (format!("{figure}: {name}"), *value)).collect();
    rows.push((format!("{figure}: plain"), *plain));
    rows.push((format!("{figure}: ratio"), ours.iter().sum::<f64>() / plain));
    rows
}

fn latency() -> Figures {
    let sample = |index: u32| {
        let (label, stored) = (format!("new{index}"), publish(APPS, &format!("new{index}")));
        let times = RIVALS.map(|(_, port)| time_to_dns(stored, port, &label, true));
        // Past `--min-event-sync-interval`.
        pause(7300);
        times
    };
    let times: Vec<[f64; 2]> = (0..SAMPLES).map(sample).collect();
    let [ours, plain] = [0, 1].map(|rival| median(times.iter().map(|sample| sample[rival])));
    let figures = [("gated, s", ours), ("plain, s", plain), ("times sooner", plain / ours)];
    figures.map(|(name, value)| (format!("From a new Ingress to DNS: {name}"), value)).into()
}

/// Makes one name after another, until DNS has all of the neighbour's.
fn beside_a_neighbour() -> Figures {
    api::namespaces(&["neighbour"]);
    let times: Vec<f64> = std::thread::scope(|scope| {
        let neighbour = scope.spawn(|| {
            let labels: Vec<String> = (0..NEIGHBOURS).map(|index| format!("n{index}")).collect();
            labels.iter().for_each(|label| _ = publish("neighbour", label));
            labels.iter().for_each(|label| _ = time_until(Instant::now(), 200, || resolves(PORT, label)));
        });
        let sample = |index: u32| {
            pause(700);
            let label = format!("quiet{index}");
            (index == 0 || !neighbour.is_finished()).then(|| time_to_dns(publish(APPS, &label), PORT, &label, true))
        };
        (0..).map_while(sample).collect()
    });
    let worst = times.iter().copied().fold(0.0, f64::max);
    let figures = [("worst, s", worst), ("median, s", median(times.iter().copied())), ("count", number(times.len()))];
    figures.map(|(name, value)| (format!("New names while a neighbour adds 2,000: {name}"), value)).into()
}

pub fn measure(records: u32) -> Figures {
    gated::install();
    side_by_side(0..records, |index| _ = publish(APPS, &format!("h{index}")));
    let servers = RIVALS.map(|(_, port)| Server::bind_on(port));
    gated::create(NAME, &servers[0].provider, &json!({"safety": {}}));
    gated::create("plain", &servers[1].provider, &json!({"extraArgs": ["--events"]}));
    gated::await_published(records);
    operand::await_sync("plain");
    pause(10_000);
    let mut figures = latency();
    let all: Vec<(String, Usage)> = RIVALS.iter().flat_map(|(name, _)| containers(name)).collect();
    let names: Vec<&String> = all.iter().map(|(name, _)| name).collect();
    for (state, is_changing) in [("idle", false), ("changing", true)] {
        let cpu = || all.iter().map(|(_, usage)| usage.cpu_seconds());
        let (started, used, listed) =
            (Instant::now(), cpu().collect::<Vec<_>>(), servers.each_ref().map(Server::listings));
        let mut memory = vec![0.0; all.len()];
        for second in 0..WINDOW {
            if is_changing {
                let label = format!("h{}", second * records / WINDOW);
                api::apply(&operand::ingress(APPS, &label, &format!("{label}.example.com"), "192.0.2.2"));
            }
            std::thread::sleep(Duration::from_secs(u64::from(second) + 1).saturating_sub(started.elapsed()));
            for (mean, (_, usage)) in memory.iter_mut().zip(&all) {
                *mean += usage.mebibytes("RssAnon") / f64::from(WINDOW);
            }
        }
        let used: Vec<f64> = cpu().zip(used).map(|(after, before)| after - before).collect();
        let listed = [0, 1].map(|rival| number(servers[rival].listings() - listed[rival]));
        figures.extend(compared(&format!("Private memory, {state}, MiB"), &names, &memory));
        figures.extend(compared(&format!("CPU in a minute, {state}, s"), &names, &used));
        figures.extend(compared(&format!("Listings in a minute, {state}"), &[&NAME.into()], &listed));
    }
    pause(15_000);
    figures.extend(beside_a_neighbour());
    figures
}
