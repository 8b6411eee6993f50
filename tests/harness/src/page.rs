//! Runs the commands of a page of the manual, and compares what they print with what it shows.

use std::{collections::BTreeMap, process::Command};

use crate::{
    cluster_file, eventually,
    node::HOST,
    process::{Process, attempt},
    read, repository,
};

/// The node stands in for these.
const NEEDS_DOCKER: &str = "kind ";
/// A reader runs these again until the change has arrived.
const LOOKS_ONLY: [&str; 4] =
    ["dig ", "kubectl externaldns plan ", "kubectl externaldns why ", "kubectl externaldns audit "];

/// Each block of commands, with the block of output that follows it.
fn steps(page: &str) -> Vec<(&str, &str)> {
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect();
    let output = |index: usize| blocks.get(index + 1).filter(|block| block.0 == "text").map_or("", |block| block.1);
    blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| block.0 == "sh")
        .map(|(index, block)| (block.1, output(index)))
        .collect()
}

fn is_id(word: &str) -> bool {
    word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Finds each line of `shown` in `printed`, in order. Ids and times may differ. Returns the real one for each shown one.
fn compare(shown: &str, printed: &str) -> Option<BTreeMap<String, String>> {
    let words =
        |line: &str| line.split_whitespace().map(|word| word.trim_end_matches(':').to_owned()).collect::<Vec<_>>();
    let is_time = |word: &str| word.starts_with("20") && word.ends_with('Z');
    let alike = |(a, b): (&String, &String)| a == b || (is_id(a) && is_id(b)) || (is_time(a) && is_time(b));
    let (mut rest, mut ids) = (printed.lines().map(words), BTreeMap::new());
    for line in shown.lines().map(words) {
        let found = rest.find(|other| other.len() == line.len() && line.iter().zip(other).all(alike))?;
        ids.extend(line.into_iter().zip(found).filter(|(word, _)| is_id(word) || is_time(word)));
    }
    Some(ids)
}

/// `before` is called with each block of commands. Returns those that go on in the background.
pub fn run(path: &str, mut before: impl FnMut(&str)) -> Vec<Process> {
    let plugin = cluster_file("bin/kubectl-externaldns");
    if !plugin.exists() {
        std::os::unix::fs::symlink(crate::binary(), plugin).unwrap();
    }
    let (page, mut ids, mut background) = (read(repository(path)), BTreeMap::<String, String>::new(), Vec::new());
    let steps: Vec<_> = steps(&page).into_iter().filter(|step| !step.0.starts_with(NEEDS_DOCKER)).collect();
    assert!(steps.iter().any(|(_, shown)| !shown.is_empty()), "{path} shows no output");
    for (commands, shown) in steps {
        before(commands);
        let commands = ids.iter().fold(commands.to_owned(), |text, (shown, real)| text.replace(shown, real));
        if let Some(command) = commands.trim().strip_suffix('&') {
            let mut bash = Command::new("bash");
            bash.args(["-c", &format!("exec {command}")]);
            background.push(Process::spawn(bash));
            continue;
        }
        let only_looks = LOOKS_ONLY.iter().any(|start| commands.starts_with(start));
        ids.extend(eventually(&commands, || {
            let output = attempt("bash", &["-e", "-c", &format!("DNS_SERVER={HOST}\n{commands}")], "");
            let printed = format!("{}{}", output.stdout, output.stderr);
            let found = compare(shown, &printed).filter(|_| output.code == 0 || !shown.is_empty());
            assert!(only_looks || found.is_some(), "{commands}\nprinted\n{printed}\nand not\n{shown}");
            found.ok_or(printed)
        }));
    }
    background
}
