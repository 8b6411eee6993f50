//! Random specs. Most choices are valid, and some are near misses.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{Json, chart::merged};

/// Gives a number below its argument.
type Draw<'a> = &'a mut dyn FnMut(usize) -> usize;

/// What a spec is made from.
pub struct Choices {
    /// Rows of the dialect's flag table.
    flags: Vec<Vec<String>>,
    groups: Value,
}

impl Choices {
    /// How many numbers one spec may take.
    pub const MOST_DRAWS: usize = 15;

    pub fn of(dialect: &str) -> Self {
        let table = crate::read(crate::repository(&format!("src/dialect/{dialect}.tsv")));
        let flags = table.lines().map(|row| row.split('\t').map(str::to_owned).collect()).collect();
        let groups = crate::yaml_documents(&crate::read(crate::repository("tests/data/spec-choices.yaml"))).remove(0);
        Self { flags, groups }
    }

    pub fn spec(&self, draw: Draw<'_>) -> Value {
        let mut spec = merged(self.pick("providers", draw), &json!({"source": self.pick("sources", draw)}));
        spec["domains"] = self.some("domains", 2, draw).into();
        for change in self.some("changes", 4, draw) {
            spec = merged(spec, &change);
        }
        spec["extraArgs"] = (0..draw(3)).map(|_| self.flag(draw)).collect();
        spec
    }

    fn pick(&self, group: &str, draw: Draw<'_>) -> Value {
        let items = self.groups[group].items();
        items[draw(items.len())].clone()
    }

    fn some(&self, group: &str, most: usize, draw: Draw<'_>) -> Vec<Value> {
        (0..draw(most + 1)).map(|_| self.pick(group, draw)).collect()
    }

    fn flag(&self, draw: Draw<'_>) -> String {
        let row = &self.flags[draw(self.flags.len())];
        let values = match row[1].as_str() {
            "bool" => return if draw(2) == 0 { row[0].clone() } else { row[0].replacen("--", "--no-", 1) },
            "int" => "0,1,50,-1,x",
            "duration" => "0,1s,1h30m,2d,5,-1s",
            "enum" | "repeatable-enum" => &row[2],
            _ => ",A,a=b,10.0.0.0/8,64:ff9b::/96,$(HOME),@file,{{.Name}}.example.com,{{",
        };
        let values: Vec<&str> = values.split(',').collect();
        format!("{}={}", row[0], values[draw(values.len())].trim_matches('"'))
    }
}

/// An endless run of specs, for tests that are too slow to shrink.
pub struct Specs {
    random: Rng,
    choices: Choices,
}

impl Specs {
    pub fn new(seed: u64, dialect: &str) -> Self {
        Self { random: Rng::with_seed(seed), choices: Choices::of(dialect) }
    }
}

impl Iterator for Specs {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        Some(self.choices.spec(&mut |limit| self.random.usize(..limit)))
    }
}
