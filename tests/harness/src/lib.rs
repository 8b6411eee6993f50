//! What the tests and the benchmark share. Everything blocks, and panics on failure.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "test code")]

pub mod accounts;
pub mod api;
pub mod bind_proxy;
pub mod chart;
pub mod cloud;
pub mod dns;
pub mod dynamodb;
pub mod ecosystem;
pub mod faults;
pub mod gate;
pub mod git;
pub mod names;
pub mod node;
pub mod operand;
pub mod operator;
pub mod page;
pub mod plain;
pub mod process;
pub mod reader;
pub mod resources;
pub mod route53;
pub mod samples;
pub mod second_cluster;
pub mod specs;
pub mod stand_ins;
pub mod valve;

use std::{
    path::{Path, PathBuf},
    sync::{LazyLock, OnceLock},
    time::{Duration, Instant},
};

pub const NAMESPACE: &str = "external-dns-operator";
pub const LEGACY_IMAGE: &str = "quay.io/external-dns-operator/external-dns:latest";
pub const LEFT_OUT: &str = "LEFT OUT";

/// The operator under test. Only the package that builds it knows its path.
pub static BINARY: OnceLock<PathBuf> = OnceLock::new();

pub static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());

pub fn binary() -> &'static Path {
    BINARY.get().expect("BINARY is set first")
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// A path in the folder of `scripts/with-cluster.sh`.
pub fn cluster_file(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("CLUSTER_DIR").expect("this runs under scripts/with-cluster.sh")).join(name)
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

/// A number from the environment.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

/// An existing file from the environment.
pub fn path_setting(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(name).filter(|path| !path.is_empty())?);
    Some(path.canonicalize().unwrap_or_else(|error| panic!("{name}={}: {error}", path.display())))
}

/// Says that something was not tested. The summary of the run repeats it.
pub fn leave_out(what: &str, obstacle: &str) {
    println!("\n{LEFT_OUT}: {what}, because {obstacle}");
}

pub fn pause(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}

/// Polls until `check` succeeds. The limit only ends a test that has failed; it is no speed target.
#[track_caller]
pub fn eventually<T, E: std::fmt::Debug>(what: &str, mut check: impl FnMut() -> Result<T, E>) -> T {
    let (started, patience) = (Instant::now(), Duration::from_secs(setting("TEST_PATIENCE_SECONDS", 150)));
    loop {
        let asked = Instant::now();
        match check() {
            Ok(value) => return value,
            Err(last) => assert!(started.elapsed() < patience, "gave up waiting for {what}; last saw {last:?}"),
        }
        // Many checks start a program, and would take the cores from what they wait for.
        let rest = (asked.elapsed() * 4).max(started.elapsed() / 20);
        std::thread::sleep(rest.clamp(Duration::from_millis(50), Duration::from_millis(600)));
    }
}

#[track_caller]
pub fn until(what: &str, mut check: impl FnMut() -> bool) {
    eventually(what, || if check() { Ok(()) } else { Err(false) });
}

#[track_caller]
pub fn until_equal<T: PartialEq<U> + std::fmt::Debug, U: std::fmt::Debug>(mut read: impl FnMut() -> T, wanted: &U) {
    eventually(&format!("{wanted:?}"), || Some(read()).filter(|found| found != wanted).map_or(Ok(()), Err));
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// Reading JSON without ceremony.
pub trait Json {
    fn text(&self) -> &str;
    fn items(&self) -> &[serde_json::Value];
    fn texts(&self) -> Vec<String> {
        self.items().iter().map(|item| item.text().to_owned()).collect()
    }
}

impl Json for serde_json::Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[serde_json::Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }
}

pub fn yaml_documents(text: &str) -> Vec<serde_json::Value> {
    let options = serde_saphyr::options! { budget: None };
    let documents: Vec<serde_json::Value> = serde_saphyr::from_multiple_with_options(text, options).unwrap();
    documents.into_iter().filter(|document| !document.is_null()).collect()
}
