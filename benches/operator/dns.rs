//! A gated resource beside plain external-dns in both its settings. All publish the same Ingresses, each to its own BIND.

use std::time::Instant;

use harness::{
    Json, api,
    dns::{Server, serial_on},
    gate::await_plan,
    pause,
    process::run,
    resources,
};
use serde_json::{Value, json};

use crate::{
    Figures,
    gated::{self, APPS, NAME, PORT, publish, time_to_dns},
    median, number,
    subject::side_by_side,
};

const RIVALS: [(&str, u16); 3] = [(NAME, PORT), ("events", 5301), ("default", 5302)];
const SAMPLES: u32 = 7;
const BURST: u32 = 500;
/// Listings are counted over whole intervals.
const WINDOW_SECONDS: u64 = 120;

fn start(records: u32) -> [Server; 3] {
    gated::install();
    side_by_side(0..records, |index| _ = publish(APPS, &format!("h{index}")));
    let servers = RIVALS.map(|(_, port)| Server::bind_on(port));
    let settings = [json!({"safety": {}}), json!({"extraArgs": ["--events"]}), json!({})];
    for (((name, _), server), setting) in RIVALS.iter().zip(&servers).zip(&settings) {
        gated::create(name, &server.provider, setting);
    }
    gated::await_published(records);
    await_quiet();
    servers
}

/// Waits until no zone has changed for ten seconds.
fn await_quiet() {
    let serials = || RIVALS.map(|(_, port)| serial_on(port));
    while {
        let before = serials();
        pause(10_000);
        before != serials() || before.contains(&1)
    } {}
}

fn for_each_rival(figure: &str, values: [f64; 3]) -> Figures {
    RIVALS.iter().zip(values).map(|((name, _), value)| (format!("{figure}: {name}"), value)).collect()
}

pub fn latency(records: u32) -> Figures {
    let _servers = start(records);
    let after_filling = gated::sidecar().mebibytes("VmHWM");
    let sample = |index: u32| {
        let stored = publish(APPS, &format!("new{index}"));
        let waits =
            RIVALS.map(|(_, port)| std::thread::spawn(move || time_to_dns(stored, port, &format!("new{index}"), true)));
        harness::until("the two that follow events", || waits[..2].iter().all(std::thread::JoinHandle::is_finished));
        // Past `--min-event-sync-interval`, and to another second of the default's minute.
        pause(7300);
        waits
    };
    let waits: Vec<_> = (0..SAMPLES).map(sample).collect();
    let times: Vec<[f64; 3]> = waits.into_iter().map(|waits| waits.map(|wait| wait.join().unwrap())).collect();
    let medians = [0, 1, 2].map(|rival| median(times.iter().map(|sample| sample[rival])));
    let mut figures = for_each_rival("From a new Ingress to DNS, s", medians);
    figures.push(("Sooner than with events, times".into(), medians[1] / medians[0]));
    figures.push(("The sidecar's peak memory in filling the zone, MiB".into(), after_filling));
    figures.push(("The sidecar's peak memory, MiB".into(), gated::sidecar().mebibytes("VmHWM")));
    figures
}

pub fn load_on_provider(records: u32) -> Figures {
    let servers = start(records);
    let listings_during = |each_second: &dyn Fn(u64)| {
        let (before, started) = (servers.each_ref().map(Server::listings), Instant::now());
        for second in 0..WINDOW_SECONDS {
            each_second(second);
            std::thread::sleep(std::time::Duration::from_secs(second + 1).saturating_sub(started.elapsed()));
        }
        [0, 1, 2].map(|rival| number(servers[rival].listings() - before[rival]))
    };
    let mut figures = for_each_rival("Listings in two idle minutes", listings_during(&|_| {}));
    let path = api::path_of(&gated::ingress(APPS, "h0"));
    let touch =
        |second: u64| drop(api::patch(&path, &json!({"metadata": {"annotations": {"touched": second.to_string()}}})));
    figures.extend(for_each_rival("Listings in two minutes of changes to no name", listings_during(&touch)));
    figures.extend(approval_and_undo(records));

    let before = RIVALS.map(|(_, port)| (time_to_dns(Instant::now(), port, "h0", false), serial_on(port)).1);
    let list: Vec<Value> = (0..BURST).map(|index| gated::ingress(APPS, &format!("burst{index}"))).collect();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": list}).to_string();
    harness::process::attempt("kubectl", &["apply", "--filename=-"], list).ok();
    RIVALS.iter().for_each(|(_, port)| _ = time_to_dns(Instant::now(), *port, &format!("burst{}", BURST - 1), true));
    await_quiet();
    let writes = [0, 1, 2].map(|rival| f64::from(serial_on(RIVALS[rival].1) - before[rival]));
    figures.extend(for_each_rival("Writes for 500 Ingresses applied at once", writes));
    figures
}

fn approval_and_undo(records: u32) -> Figures {
    let withdraw = |index: u32| api::delete(&api::path_of(&gated::ingress(APPS, &format!("h{index}"))));
    resources::edit(NAME, &json!({"safety": {"maxDeletions": 0}}));
    resources::await_reason(NAME, "Ready", "Running");
    withdraw(0);
    harness::gate::approve(NAME, &await_plan(NAME, "TooManyDeletions", 1));
    let round = |index: u32| {
        let label = format!("h{index}");
        harness::until("the end of the last hold", || resources::status(NAME)["plan"].is_null());
        withdraw(index);
        let plan = await_plan(NAME, "TooManyDeletions", 1);
        pause(4000);
        harness::gate::approve(NAME, &plan);
        let approval = time_to_dns(Instant::now(), PORT, &label, false);
        pause(4000);
        let history: Value = serde_json::from_str(&run(harness::binary(), &["history", NAME, "-o", "json"])).unwrap();
        let undo = json!({"externaldns.olm.openshift.io/undo": history[0]["id"].text()});
        api::patch(&resources::path(NAME), &json!({"metadata": {"annotations": undo}}));
        [approval, time_to_dns(Instant::now(), PORT, &label, true)]
    };
    let times: Vec<[f64; 2]> = (records - 5..records).map(round).collect();
    let figure = |(index, name): (usize, &str)| (name.into(), median(times.iter().map(|round| round[index])));
    ["From an approval to DNS, s", "From an undo to DNS, s"].into_iter().enumerate().map(figure).collect()
}
