//! The commands of docs/tutorial.md, as the page has them.

use std::{collections::BTreeMap, process::Command};

use harness::{
    cluster_file, ecosystem, eventually, node,
    operand::V022,
    process::{Process, attempt, which},
    read, repository,
};

use crate::runner::Need::Dialect;

tests![its_commands_print_what_it_shows: [Dialect(V022)]];

/// The node stands in for these.
const NEEDS_DOCKER: &str = "kind ";
/// A reader runs these again until the change has arrived.
const LOOKS_ONLY: [&str; 3] = ["dig ", "kubectl externaldns plan ", "kubectl externaldns why "];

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

/// Finds each line of `shown` in `printed`, in order. Ids and times may differ. Returns the real id for each shown one.
fn compare(shown: &str, printed: &str) -> Option<BTreeMap<String, String>> {
    let words =
        |line: &str| line.split_whitespace().map(|word| word.trim_end_matches(':').to_owned()).collect::<Vec<_>>();
    let is_time = |word: &str| word.starts_with("20") && word.ends_with('Z');
    let alike = |(a, b): (&String, &String)| a == b || (is_id(a) && is_id(b)) || (is_time(a) && is_time(b));
    let (mut rest, mut ids) = (printed.lines().map(words), BTreeMap::new());
    for line in shown.lines().map(words) {
        let found = rest.find(|other| other.len() == line.len() && line.iter().zip(other).all(alike))?;
        ids.extend(line.into_iter().zip(found).filter(|(word, _)| is_id(word)));
    }
    Some(ids)
}

fn its_commands_print_what_it_shows() {
    node::uninstall();
    ecosystem::provide_images("docker.io/library/external-dns-operator");
    let bind = "docker.io/internetsystemsconsortium/bind9:9.18";
    node::load_image_with_programs_in("usr/sbin", bind, &[&which("named").unwrap()], &[]);
    std::os::unix::fs::symlink(harness::binary(), cluster_file("bin/kubectl-externaldns")).unwrap();
    // Its resource reads every namespace, and would publish what earlier tests have left.
    harness::process::shell("kubectl delete ingress --all --all-namespaces");

    let (page, mut ids) = (read(repository("docs/tutorial.md")), BTreeMap::<String, String>::new());
    let mut background = Vec::new();
    let steps: Vec<_> = steps(&page).into_iter().filter(|step| !step.0.starts_with(NEEDS_DOCKER)).collect();
    assert!(steps.last().unwrap().0.starts_with("dig "));
    for (commands, shown) in steps {
        let commands = ids.iter().fold(commands.to_owned(), |text, (shown, real)| text.replace(shown, real));
        if let Some(command) = commands.trim().strip_suffix('&') {
            let mut bash = Command::new("bash");
            bash.args(["-c", &format!("exec {command}")]);
            background.push(Process::spawn(bash));
            continue;
        }
        let only_looks = LOOKS_ONLY.iter().any(|start| commands.starts_with(start));
        ids.extend(eventually(&commands, || {
            let output = attempt("bash", &["-e", "-c", &commands], "");
            let printed = format!("{}{}", output.stdout, output.stderr);
            let found = compare(shown, &printed).filter(|_| output.code == 0 || !shown.is_empty());
            assert!(only_looks || found.is_some(), "{commands}\nprinted\n{printed}\nand not\n{shown}");
            found.ok_or(printed)
        }));
    }
}
