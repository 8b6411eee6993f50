//! Random specs. Most choices are valid, and some are near misses.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{Json, chart::merged};

pub struct Specs {
    random: Rng,
    /// Rows of the dialect's flag table.
    flags: Vec<Vec<String>>,
    choices: Value,
}

impl Specs {
    pub fn new(seed: u64, dialect: &str) -> Self {
        let table = crate::read(crate::repository(&format!("src/dialect/{dialect}.tsv")));
        let flags = table.lines().map(|row| row.split('\t').map(str::to_owned).collect()).collect();
        let choices = crate::yaml_documents(&crate::read(crate::repository("tests/data/spec-choices.yaml"))).remove(0);
        Self { random: Rng::with_seed(seed), flags, choices }
    }

    fn pick(&mut self, group: &str) -> Value {
        self.random.choice(self.choices[group].items()).unwrap().clone()
    }

    fn some(&mut self, group: &str, most: usize) -> Vec<Value> {
        (0..self.random.usize(..=most)).map(|_| self.pick(group)).collect()
    }

    fn flag(&mut self) -> String {
        let row = self.random.choice(&self.flags).unwrap();
        let values = match row[1].as_str() {
            "bool" => return if self.random.bool() { row[0].clone() } else { row[0].replacen("--", "--no-", 1) },
            "int" => "0,1,50,-1,x",
            "duration" => "0,1s,1h30m,2d,5,-1s",
            "enum" | "repeatable-enum" => &row[2],
            _ => ",A,a=b,10.0.0.0/8,64:ff9b::/96,$(HOME),@file,{{.Name}}.example.com,{{",
        };
        let values: Vec<&str> = values.split(',').collect();
        format!("{}={}", row[0], self.random.choice(values).unwrap().trim_matches('"'))
    }
}

impl Iterator for Specs {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let mut spec = merged(self.pick("providers"), &json!({"source": self.pick("sources")}));
        spec["domains"] = self.some("domains", 2).into();
        for change in self.some("changes", 4) {
            spec = merged(spec, &change);
        }
        spec["extraArgs"] = (0..self.random.usize(..3)).map(|_| self.flag()).collect();
        Some(spec)
    }
}
