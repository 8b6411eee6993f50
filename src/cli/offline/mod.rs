//! The verdict that the API server and the webhook would give on creating each resource, for `check` and `render`.

pub mod check;
pub mod documents;
pub mod render;

use std::{
    collections::{BTreeMap, HashMap},
    fmt::Write,
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};

use self::documents::Document;
use super::options::Policy;
use crate::{
    resource::{self, CONFIRM, Context, Platform, Report, Rule, Settings, Spec, crd},
    rules::{
        Guarded, defaults,
        ownership::{Claim, Claims},
        review::{self, Facts},
        schema::{self, Guess},
    },
    syntax::names,
};

/// Metadata that no rule reads, as `kubectl get -o yaml` prints it.
const IGNORED_METADATA: &str = "uid resourceVersion generation selfLink creationTimestamp deletionTimestamp \
                                deletionGracePeriodSeconds ownerReferences finalizers managedFields";

#[derive(Args)]
pub struct Input {
    /// YAML or JSON files, folders of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    policy: Policy,
    /// Judge as on OpenShift, where cloud credentials and the GCP project may be left out
    #[arg(long)]
    openshift: bool,
}

#[derive(Serialize)]
pub struct Finding {
    severity: &'static str,
    file: String,
    line: Option<u64>,
    resource: Option<String>,
    field: Option<String>,
    message: String,
}

pub struct Outcome {
    pub settings: Settings,
    pub platform: Platform,
    /// The resources that would be admitted, by name, with their defaults.
    pub admitted: BTreeMap<String, Spec>,
    pub resources: usize,
    pub findings: Vec<Finding>,
}

/// The resources read so far stand in for the cluster.
impl Facts for Claims {
    fn first_rival(&self, name: &str, claim: &Claim) -> Option<Arc<str>> {
        self.rivals(name, claim).into_iter().next().map(|(_, rival)| rival)
    }

    fn sweeps(&self, resource: &str) -> bool {
        Self::sweeps(self, resource)
    }
}

impl Input {
    pub fn check(&self) -> anyhow::Result<Outcome> {
        let (settings, warning) = self.policy.settings()?;
        warning.into_iter().for_each(|warning| eprintln!("warning: {warning}"));
        let gcp_project = self.openshift.then(|| "project-of-the-cluster".into());
        let platform = Platform { openshift: self.openshift, gcp_project, ..Platform::default() };
        let (documents, unreadable) = documents::load(&self.files);
        if documents.is_empty() && unreadable.is_empty() {
            eprintln!("warning: the input holds no ExternalDNS");
        }
        let findings = unreadable
            .into_iter()
            .map(|file| Finding {
                severity: "error",
                file: file.file,
                line: file.line,
                resource: None,
                field: None,
                message: file.cause,
            })
            .collect();
        let mut outcome =
            Outcome { settings, platform, admitted: BTreeMap::new(), resources: documents.len(), findings };

        let (schema, mut claims, mut names) = (resource_schema(), Claims::default(), HashMap::new());
        for (order, document) in (0..).zip(&documents) {
            let (spec, mut report) = outcome.judge(document, &schema, &claims);
            if let Some(earlier) = names.insert(document.name(), &document.file).filter(|_| !document.name().is_empty())
            {
                report.warn("metadata.name", format!("is also in {earlier}; applied together, the later one wins"));
            }
            if let Some((name, spec)) = spec.filter(|_| report.errors.is_empty()) {
                claims.insert(&name, order, Claim::of(&name, &spec));
                outcome.admitted.insert(name, spec);
            }
            outcome.note(document, report);
        }
        Ok(outcome)
    }
}

/// The CRD's schema, with what the API server knows of any object. It ignores a status on create.
fn resource_schema() -> Value {
    let mut schema = crd::schema();
    let versions = [resource::API_VERSION.to_owned(), format!("{}/v1alpha1", resource::GROUP)];
    let text_map = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let mut metadata: Value =
        ["name", "generateName", "namespace"].into_iter().map(|field| (field, json!({"type": "string"}))).collect();
    (metadata["labels"], metadata["annotations"]) = (text_map.clone(), text_map);
    schema["properties"]["apiVersion"] = json!({"type": "string", "enum": versions});
    schema["properties"]["kind"] = json!({"type": "string", "enum": [resource::KIND]});
    schema["properties"]["metadata"] = json!({"type": "object", "properties": metadata});
    schema["required"] = json!(["apiVersion", "kind", "metadata", "spec"]);
    schema
}

impl Outcome {
    fn judge(&self, document: &Document, schema: &Value, claims: &Claims) -> (Option<(String, Spec)>, Report) {
        let mut resource = document.resource.clone();
        let mut report = Report::default();
        resource["status"] = Value::Null;
        if let Some(metadata) = resource["metadata"].as_object_mut() {
            metadata.retain(|field, _| IGNORED_METADATA.split_whitespace().all(|ignored| ignored != field));
        }
        schema::apply_defaults(&mut resource, schema);
        schema::check(&resource, schema, "", &mut report);
        check_metadata(&resource["metadata"], &mut report);
        defaults::apply(&mut resource, None, &self.settings, &mut report);

        let name = match (document.name(), resource["metadata"]["generateName"].as_str()) {
            ("", Some(prefix)) => format!("{prefix}xxxxx"),
            (name, _) => name.to_owned(),
        };
        let rules_on = |spec: &Spec| {
            let cx = Context { name: &name, spec, settings: &self.settings, platform: &self.platform };
            let mut report = review::create(&cx, claims);
            let confirmed = resource["metadata"]["annotations"][CONFIRM].as_str().unwrap_or_default();
            Guarded::check_new(&cx, confirmed, &mut report);
            report
        };
        let decoded = Spec::decode(&resource["spec"].to_string());
        let rules = match &decoded {
            Ok(spec) => rules_on(spec),
            Err((field, cause)) if report.errors.is_empty() => {
                report.refuse_as(Rule::Schema, field, cause);
                Report::default()
            }
            Err(_) => despite_schema_errors(&resource["spec"], &schema["properties"]["spec"], &report, rules_on),
        };
        report.errors.extend(rules.errors);
        report.warnings.extend(rules.warnings);
        (decoded.ok().map(|spec| (name, spec)), report)
    }

    fn note(&mut self, document: &Document, report: Report) {
        let errors = report.errors.into_iter().map(|problem| ("error", problem));
        let problems = errors.chain(report.warnings.into_iter().map(|problem| ("warning", problem)));
        let mut findings: Vec<Finding> = problems
            .map(|(severity, problem)| Finding {
                severity,
                file: document.file.clone(),
                line: Some(document.line_of(&problem.field)),
                resource: Some(document.name().to_owned()),
                field: Some(problem.field),
                message: problem.message,
            })
            .collect();
        findings.sort_by_key(|finding| finding.line);
        self.findings.extend(findings);
    }

    pub fn count(&self, severity: &str) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    pub fn exit_code(&self) -> ExitCode {
        if self.count("error") == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    /// One line for each finding, in the form that editors and CI systems link.
    pub fn text(&self) -> String {
        self.findings.iter().fold(String::new(), |mut text, Finding { severity, file, line, field, message, .. }| {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            let field = field.as_ref().map(|field| format!("{field}: ")).unwrap_or_default();
            let _ = writeln!(text, "{file}{line}: {severity}: {field}{message}");
            text
        })
    }
}

/// The rules' errors that hold whatever is meant by the fields that the schema refuses.
fn despite_schema_errors(spec: &Value, schema: &Value, refused: &Report, rules_on: impl Fn(&Spec) -> Report) -> Report {
    let [mut report, other] = [Guess::First, Guess::Last].map(|guess| {
        let mut spec = spec.clone();
        schema::make_decodable(&mut spec, schema, guess);
        Spec::decode(&spec.to_string()).map(|spec| rules_on(&spec)).unwrap_or_default()
    });
    let is_below = |field: &str, parent: &str| {
        field.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    report.warnings.clear();
    report.errors.retain(|problem| {
        other.errors.contains(problem) && !refused.errors.iter().any(|fault| is_below(&problem.field, &fault.field))
    });
    report
}

fn check_metadata(metadata: &Value, report: &mut Report) {
    for (key, value) in metadata["labels"].as_object().into_iter().flatten() {
        report.check(
            "metadata.labels",
            names::label_key(key).and_then(|()| names::label_value(value.as_str().unwrap_or_default())),
        );
    }
    for key in metadata["annotations"].as_object().into_iter().flat_map(|annotations| annotations.keys()) {
        report.check("metadata.annotations", names::label_key(&key.to_lowercase()));
    }
}
