//! Imports run one way, and the folders that judge and decide do no I/O.

use harness::{read, repository};

/// Each imports only from those before it.
const ORDER: [&str; 13] = [
    "syntax", "dialect", "resource", "names", "rules", "render", "import", "decide", "k8s", "view", "gate", "operator",
    "cli",
];
const PURE: &[&str] = ORDER.split_at(8).0;

/// Adds the paths of the `use` tree or plain path that `text` begins with, and returns what follows it.
fn expand<'a>(prefix: &str, text: &'a str, found: &mut Vec<String>) -> &'a str {
    if let Some(mut rest) = text.strip_prefix('{') {
        loop {
            rest = rest.trim_start_matches([',', ' ', '\n']);
            if let Some(after) = rest.strip_prefix('}') {
                return after;
            }
            rest = expand(prefix, rest, found).trim_start_matches(|c| c != ',' && c != '}');
        }
    }
    let (name, rest) = text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
    if let Some(rest) = rest.strip_prefix("::") {
        return expand(&format!("{prefix}{name}::"), rest, found);
    }
    found.push(format!("{prefix}{name}"));
    rest
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Every path in the code of a module that lies `depth` below the crate's root, less its unit tests.
fn paths(source: &str, depth: usize) -> Vec<String> {
    let lines = source.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let (mut rest, mut found) = (code.as_str(), Vec::new());
    while let Some(at) = rest.find("::") {
        rest = expand("", &rest[rest[..at].trim_end_matches(is_in_name).len()..], &mut found);
    }
    let root = "super::".repeat(depth);
    found
        .into_iter()
        .map(|path| path.strip_prefix(&root).map_or(path.clone(), |rest| format!("crate::{rest}")))
        .collect()
}

/// Asserts that no file of the folder has such a path.
fn assert_none(folder: &str, fault: &str, is_wrong: impl Fn(&str) -> bool) {
    let root = repository("src");
    // `ORDER` may name a folder before its first file exists.
    for entry in walkdir::WalkDir::new(root.join(folder)).into_iter().flatten() {
        let file = entry.path().strip_prefix(&root).unwrap();
        if file.extension().is_some_and(|extension| extension == "rs") {
            let depth = file.components().count() - usize::from(file.ends_with("mod.rs"));
            let wrong = paths(&read(entry.path()), depth).into_iter().find(|path| is_wrong(path));
            assert_eq!(wrong, None, "src/{} {fault}", file.display());
        }
    }
}

fn folder_of(path: &str) -> Option<&str> {
    path.strip_prefix("crate::")?.split("::").next()
}

fn does_io(path: &str) -> bool {
    match path.split("::").collect::<Vec<_>>()[..] {
        ["kube", item, ..] => !["core", "CustomResource", "CustomResourceExt"].contains(&item),
        ["axum", item, ..] => item != "http",
        ["std", "net", item, ..] => !item.contains("Addr"),
        ["std", "time", item, ..] => item != "Duration",
        ["std", "env" | "fs" | "io" | "os" | "process" | "thread", ..] | [.., "now"] => true,
        [name, ..] => ["certs", "fastrand", "hyper", "tokio", "tower", "tracing", "walkdir", "webhook"]
            .iter()
            // The provider of that name has a module too.
            .any(|known| name.starts_with(known) && path != "webhook::Webhook"),
        [] => false,
    }
}

#[test]
fn the_scan_sees_through_groups_aliases_and_super() {
    let source = "use crate::{a::{B as C, d}, e};\n// f::g\nfn h() { super::super::i::j(super::k, Timestamp::now()) }";
    let found = paths(source, 2);
    assert_eq!(found, ["crate::a::B", "crate::a::d", "crate::e", "crate::i::j", "super::k", "Timestamp::now"]);
    assert!(["Timestamp::now", "std::fs", "kube::Client", "tokio_util::sync"].into_iter().all(does_io));
}

#[test]
fn every_folder_has_its_place() {
    for entry in std::fs::read_dir(repository("src")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(ORDER.iter().chain(&["lib.rs", "main.rs"]).any(|known| *known == name), "src/{name}");
    }
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    for (place, folder) in ORDER.iter().enumerate() {
        assert_none(folder, "imports from a later folder", |path| {
            folder_of(path).is_some_and(|other| !ORDER[..=place].contains(&other))
        });
    }
}

#[test]
fn the_folders_up_to_decide_do_no_io() {
    PURE.iter().for_each(|folder| assert_none(folder, "does I/O, or reads a clock", does_io));
}

/// Each imports only from those before it.
const GATE: [&str; 4] = ["model", "plan", "sync", "io"];

#[test]
fn the_gate_decides_without_io_and_without_the_operator() {
    for (place, folder) in GATE.iter().enumerate() {
        let (later, path_of) = (&GATE[place + 1..], format!("gate/{folder}"));
        assert_none(&path_of, "imports from a later folder", |path| {
            let inner = path
                .strip_prefix("crate::gate::")
                .or(path.strip_prefix("super::"))
                .and_then(|rest| rest.split("::").next());
            inner.is_some_and(|inner| later.contains(&inner))
                || ["render", "decide"].contains(&folder_of(path).unwrap_or_default())
        });
        // Compression in memory goes through these.
        let is_in_memory = |path: &str| ["std::io::Read", "std::io::read_to_string"].contains(&path);
        let is_impure = |path: &str| {
            (does_io(path) && !is_in_memory(path)) || ["k8s", "view"].contains(&folder_of(path).unwrap_or_default())
        };
        assert_none(&path_of, "does I/O, or reads a clock", |path| *folder != "io" && is_impure(path));
    }
}

#[test]
fn k8s_knows_nothing_of_external_dns() {
    assert_none("k8s", "imports from the crate", |path| folder_of(path).is_some_and(|other| other != "k8s"));
}

#[test]
fn the_small_crates_do_not_depend_on_the_main_one() {
    let lock = read(repository("Cargo.lock"));
    for name in ["certs", "webhook"] {
        let heading = format!("name = \"external-dns-operator-{name}\"\n");
        let entry = lock.split_once(&heading).unwrap().1.split("[[package]]").next().unwrap();
        assert!(entry.contains("\"tokio\"") && !entry.contains("\"external-dns-operator\""), "{entry}");
    }
}
