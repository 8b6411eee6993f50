//! Whether the CRD that a cluster serves has all of our fields.

use std::collections::BTreeMap;

use serde::Deserialize;

/// What to say of a CRD that lacks `field`.
pub fn outdated(field: &str) -> String {
    format!("the served CRD lacks {field}, so no operand is changed; install the chart's CRD")
}

/// Just the names of a CRD's fields.
#[derive(Deserialize)]
pub struct Outline {
    spec: Versions,
}

#[derive(Deserialize)]
struct Versions {
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Version {
    schema: BTreeMap<String, Field>,
}

#[derive(Deserialize)]
struct Field {
    #[serde(default)]
    properties: BTreeMap<String, Field>,
    items: Option<Box<Field>>,
}

impl Field {
    fn children(&self) -> &BTreeMap<String, Self> {
        self.items.as_ref().map_or(&self.properties, |item| item.children())
    }

    fn paths(&self) -> Vec<String> {
        let below = |(name, child): (&String, &Self)| {
            let deeper: Vec<String> = child.paths().iter().map(|path| format!("{name}.{path}")).collect();
            if deeper.is_empty() { vec![name.clone()] } else { deeper }
        };
        self.children().iter().flat_map(below).collect()
    }
}

impl Outline {
    fn roots(&self) -> impl Iterator<Item = &Field> {
        self.spec.versions.iter().flat_map(|version| version.schema.values())
    }

    /// The path of every field without fields of its own, in the first version.
    pub fn paths(&self) -> Vec<String> {
        self.roots().next().map(Field::paths).unwrap_or_default()
    }

    /// A field of ours that some version of this CRD would prune.
    ///
    /// Ours come from a generated list, since building the schema would cost the server megabytes.
    pub fn hidden_field(&self) -> Option<String> {
        let is_served = |path: &&str| {
            self.roots().all(|root| path.split('.').try_fold(root, |field, name| field.children().get(name)).is_some())
        };
        include_str!("fields.txt").lines().find(|path| !is_served(path)).map(str::to_owned)
    }
}
