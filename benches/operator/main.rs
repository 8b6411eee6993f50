//! Measures operators on a real control plane, a new one for each run. docs/performance.md describes the method.
//!
//! `OPERATOR` names the binary. `SCENARIOS` picks among those in `main`.
//! `REFERENCE` names another operator's binary to put beside it in `compare` and `reviews`.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "test code")]

mod dns;
mod gated;
mod growth;
mod load;
mod pod;
mod provider;
mod reaction;
mod reviews;
mod scope;
mod subject;
mod view;

use std::process::{Command, Stdio};

use harness::setting;

/// A name, and a value of which less is better unless the name ends in "a second".
type Figures = Vec<(String, f64)>;

/// These run a real external-dns, so they get a node with no route out.
const ON_NODE: [&str; 6] = ["pod", "dns", "load-on-provider", "scope", "growth", "gate-churn"];

fn measure(scenario: &str, binary: &str, count: u64) -> Figures {
    eprintln!("Running {scenario} at {count} with {binary}");
    let output = Command::new(harness::repository("scripts/with-cluster.sh"))
        .arg(if ON_NODE.contains(&scenario) { "--node" } else { "--bare" })
        .arg(std::env::current_exe().unwrap())
        .args(["--measure", scenario, binary, &count.to_string()])
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).expect("the run failed")
}

fn number(count: usize) -> f64 {
    u32::try_from(count).unwrap().into()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median of several short runs of each binary. They take turns, so a machine's changing speed favours none.
fn in_turns(scenario: &str, binaries: &[(&str, String)]) -> Vec<(String, Figures)> {
    let rounds = [(); 5].map(|()| binaries.iter().map(|(_, binary)| measure(scenario, binary, 0)).collect::<Vec<_>>());
    let medians = |column: usize| {
        let rows = rounds[0][column].iter().enumerate();
        rows.map(|(row, (name, _))| (name.clone(), median(rounds.iter().map(|round| round[column][row].1)))).collect()
    };
    binaries.iter().enumerate().map(|(column, (head, _))| ((*head).into(), medians(column))).collect()
}

fn print_table(title: &str, columns: &[(String, Figures)], with_ratio: bool) {
    let heads: Vec<&str> = columns.iter().map(|(head, _)| head.as_str()).chain(with_ratio.then_some("Ratio")).collect();
    println!("\n| {title} | {} |\n|---|{}", heads.join(" | "), "---|".repeat(heads.len()));
    for (row, (name, first)) in columns[0].1.iter().enumerate() {
        let precise = |value: f64| format!("{value:.*}", if value < 10.0 { 2 } else { usize::from(value < 100.0) });
        let mut cells: Vec<String> = columns.iter().map(|(_, figures)| precise(figures[row].1)).collect();
        if with_ratio {
            let other = columns[1].1[row].1;
            cells.push(match (name.ends_with("a second"), *first > 0.0) {
                (true, _) => format!("{:.2}x", first / other),
                (false, true) => format!("{:.2}x", other / first),
                (false, false) => String::new(),
            });
        }
        println!("| {name} | {} |", cells.join(" | "));
    }
}

fn main() {
    if std::env::args().any(|argument| argument == provider::FLAG) {
        return provider::serve();
    }
    if let [_, flag, scenario, binary, count] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--measure"
    {
        harness::BINARY.get_or_init(|| binary.into());
        let count = count.parse().unwrap();
        let figures = match scenario.as_str() {
            "load" => load::resources(count),
            "churn" => load::churn(count),
            "reviews" => reviews::measure(),
            "secrets" => load::unrelated_secrets(count),
            "view" => view::measure(count),
            "pod" => pod::measure(count),
            "dns" => dns::latency(count),
            "load-on-provider" => dns::load_on_provider(count),
            "scope" => scope::measure(count),
            "growth" => growth::measure(count),
            "gate-churn" => growth::churn(count),
            _ => reaction::measure(),
        };
        return println!("{}", serde_json::json!(figures));
    }

    let (ours, count) =
        (&std::env::var("OPERATOR").expect("OPERATOR is not set; run make bench"), setting("RESOURCES", 1000));
    let ours_at = |scenario: &str, counts: &[u64]| -> Vec<_> {
        counts.iter().map(|&n| (n.to_string(), measure(scenario, ours, n))).collect()
    };
    let mut binaries = vec![("Ours", ours.clone())];
    binaries.extend(std::env::var("REFERENCE").ok().filter(|path| !path.is_empty()).map(|path| ("Reference", path)));
    for scenario in std::env::var("SCENARIOS").unwrap_or("compare".into()).split(',') {
        match scenario {
            "compare" => {
                let columns: Vec<_> =
                    binaries.iter().map(|(head, binary)| ((*head).into(), measure("load", binary, count))).collect();
                print_table(&format!("{count} resources"), &columns, binaries.len() > 1);
            }
            "reviews" => print_table("In turns", &in_turns("reviews", &binaries), binaries.len() > 1),
            "scale" => print_table("Resources", &ours_at("load", &[count, count * 10]), false),
            "churn" => print_table("Resources made and deleted in each round", &ours_at("churn", &[200]), false),
            "secrets" => print_table("Unrelated Secrets of 100 KiB", &ours_at("secrets", &[5000]), false),
            "view" => print_table("Namespaces, with 20 Services each", &ours_at("view", &[100, 1000]), false),
            "pod" => print_table("Records", &ours_at("pod", &[setting("RECORDS", 3000)]), false),
            "dns" => print_table("Records", &ours_at("dns", &[100, 10_000]), false),
            "provider" => print_table("Records", &ours_at("load-on-provider", &[100]), false),
            "scope" => print_table("Namespaces, with an Ingress each", &ours_at("scope", &[1000]), false),
            "growth" => print_table("Records", &ours_at("growth", &[10_000, 50_000, 100_000]), false),
            "gate-churn" => print_table("Records", &ours_at("gate-churn", &[1000]), false),
            "reaction" => print_table("Reaction", &[("Worst".into(), measure("reaction", ours, 0))], false),
            other => panic!("no such scenario: {other}"),
        }
    }
}
