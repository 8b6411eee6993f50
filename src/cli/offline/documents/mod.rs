//! Reading objects from files, with the line of every field.

mod node;

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use serde_json::Value;
use serde_saphyr::Spanned;

use self::node::Node;
use crate::resource;

const MOST_BYTES: usize = 16 * 1024 * 1024;
const MOST_DEPTH: usize = 64;

/// What aliases may still add, beyond one node and one byte of text for each byte read. All files share it.
struct Allowance {
    nodes: usize,
    bytes: usize,
}

pub struct Document {
    pub file: String,
    pub resource: Value,
    node: Spanned<Node>,
}

/// A file that could not be read.
pub struct Unreadable {
    pub file: String,
    pub line: Option<u64>,
    pub cause: String,
}

impl Document {
    pub fn name(&self) -> &str {
        self.resource["metadata"]["name"].as_str().unwrap_or_default()
    }

    /// The line of a field, or of its nearest parent that is in the file.
    pub fn line_of(&self, field: &str) -> u64 {
        self.node.value.line_of(field).unwrap_or(self.node.referenced.line())
    }
}

/// Takes an API version and a kind.
type Wanted = fn(&str, &str) -> bool;

/// The resources in files, in folders at any depth, and for `-` on standard input.
pub fn load(paths: &[PathBuf]) -> (Vec<Document>, Vec<Unreadable>) {
    // Either is enough, so that a misspelling of the other is reported and not skipped.
    load_kinds(paths, |version, kind| {
        version.split('/').next() == Some(resource::GROUP) || kind.eq_ignore_ascii_case(resource::KIND)
    })
}

pub fn load_kinds(paths: &[PathBuf], wanted: Wanted) -> (Vec<Document>, Vec<Unreadable>) {
    let (mut documents, mut unreadable) = (Vec::new(), Vec::new());
    let mut allowance = Allowance { nodes: 100_000, bytes: 4 << 20 };
    let mut seen = std::collections::HashSet::new();
    for found in paths.iter().flat_map(|path| files(path)) {
        let outcome = found.and_then(|path| {
            let is_new = seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()));
            if is_new { read(&path, wanted, &mut allowance, &mut documents) } else { Ok(()) }
        });
        unreadable.extend(outcome.err());
    }
    (documents, unreadable)
}

fn files(path: &Path) -> Vec<Result<PathBuf, Unreadable>> {
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let is_manifest = |path: &Path| {
        path.is_file()
            && path.extension().is_some_and(|end| ["yaml", "yml", "json"].iter().any(|e| end.eq_ignore_ascii_case(e)))
    };
    walkdir::WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter_map(|entry| match entry {
            Ok(entry) => is_manifest(entry.path()).then(|| Ok(entry.into_path())),
            Err(error) => {
                Some(Err(Unreadable { file: path.display().to_string(), line: None, cause: error.to_string() }))
            }
        })
        .collect()
}

fn read(
    path: &Path,
    wanted: Wanted,
    allowance: &mut Allowance,
    documents: &mut Vec<Document>,
) -> Result<(), Unreadable> {
    let is_stdin = path == Path::new("-");
    let file = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
    let fault = |line, cause: String| Unreadable { file: file.clone(), line, cause };
    let source: std::io::Result<Box<dyn Read>> = if is_stdin {
        Ok(Box::new(std::io::stdin()))
    } else {
        std::fs::File::open(path).map(|file| Box::new(file) as _)
    };
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|e| fault(None, e.to_string()))?;
    if bytes.len() > MOST_BYTES {
        return Err(fault(None, "is over the limit of 16 MiB; split it".into()));
    }
    // A byte-order mark selects UTF-16, as PowerShell writes it.
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return Err(fault(None, "is not UTF-8 text; save it as UTF-8".into()));
    }

    let most_nodes = (text.len() + allowance.nodes).min(MOST_BYTES / 4) + 1;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MOST_DEPTH,
            max_documents: MOST_BYTES,
            max_nodes: most_nodes,
            max_events: most_nodes * 4,
            max_total_scalar_bytes: text.len() + allowance.bytes,
            enforce_alias_anchor_ratio: false,
        },
        legacy_octal_numbers: true,
        with_snippet: false,
    };
    let nodes: Vec<Spanned<Node>> = serde_saphyr::from_multiple_with_options(&text, options).map_err(|error| {
        let line = error.location().map(|at| at.line());
        let source = line.and_then(|line| text.lines().nth(usize::try_from(line).ok()?.checked_sub(1)?));
        let hint =
            if source.is_some_and(|source| source.contains("{{")) { "; put a {{ }} template in quotes" } else { "" };
        let cause = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        fault(line, format!("is not usable YAML or JSON: {cause}{hint}"))
    })?;
    let (count, length) = nodes.iter().map(|node| node.value.size()).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    allowance.nodes = allowance.nodes.saturating_sub(count.saturating_sub(text.len()));
    allowance.bytes = allowance.bytes.saturating_sub(length.saturating_sub(text.len()));
    nodes.into_iter().for_each(|node| collect(node, wanted, &file, documents));
    Ok(())
}

fn collect(node: Spanned<Node>, wanted: Wanted, file: &str, documents: &mut Vec<Document>) {
    let kind = node.value.text("kind");
    let is_ours = wanted(node.value.text("apiVersion"), kind);
    if matches!(if kind.ends_with("List") { node.value.get("items") } else { Some(&node.value) }, Some(Node::List(_))) {
        node.value.into_items().into_iter().for_each(|item| collect(item, wanted, file, documents));
    } else if is_ours {
        documents.push(Document { file: file.into(), resource: node.value.to_value(), node });
    }
}
