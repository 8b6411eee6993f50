//! Holding a draft against the rules. What they refuse in a list is taken out and named, so the rest can be applied.

use serde_json::Value;

use super::draft::Draft;
use crate::{
    dialect::flags,
    resource::{Context, Platform, Problem, Report, Settings, Spec, crd},
    rules::{self, ownership::Claims, review, schema},
};

/// An entry of one of these can go without the rest.
const LISTS: [&str; 4] = ["spec.extraArgs[", "spec.provider.builtin.args[", "spec.provider.webhook.", "spec.workload."];

/// Returns the spec, if the draft has the form of one.
pub(super) fn settle(draft: &mut Draft<'_>, settings: &Settings, claims: &Claims) -> Option<Spec> {
    tidy(&mut draft.spec);
    for field in Spec::unknown_fields(&draft.spec.to_string()) {
        draft.remark(format!("{field} is left out, as a resource has no such field"));
        remove(&mut draft.spec, &field);
    }
    let schema = crd::schema();
    loop {
        let (mut report, platform) = (Report::default(), Platform::default());
        schema::check(&draft.spec, &schema["properties"]["spec"], "spec", &mut report);
        let (spec, name) = (Spec::decode(&draft.spec.to_string()).ok(), draft.name.clone());
        let cx = spec.as_ref().map(|spec| Context { name: &name, spec, settings, platform: &platform });
        report.errors.extend(cx.iter().flat_map(|cx| review::create(cx, claims).errors));
        // A note has told of each already.
        report.errors.retain(|problem| problem.message != rules::placeholder::REFUSAL);
        let Some((problem, part)) = report.errors.iter().find_map(|problem| Some((problem, removable(problem)?)))
        else {
            report.errors.iter().for_each(|problem| draft.differs(format!("would be refused: {problem}")));
            tidy(&mut draft.spec);
            return spec;
        };
        let Some(removed) = remove(&mut draft.spec, part) else {
            draft.differs(format!("would be refused: {problem}"));
            return spec;
        };
        let cause = problem.message.split("; ").next().unwrap_or_default();
        match (removed.as_str().map(|argument| flags::split(argument).0), removed["name"].as_str()) {
            (Some(flag), _) if cx.is_some_and(|cx| rules::is_idle_flag(&cx, flag)) => {
                draft.remark(format!("{flag} is left out, as this provider and these sources ignore it"));
            }
            (Some(flag), _) => draft.differs(format!("{flag} is left out: {}", problem.message)),
            (_, Some(name)) if part.contains(".env[") && name != "HOME" => {
                draft.differs(format!("the variable {name} is left out: {cause}"));
            }
            (_, name) => draft.remark(format!("{} is left out: {cause}", name.unwrap_or(part))),
        }
    }
}

/// The path of what has to go for the problem to end.
fn removable(problem: &Problem) -> Option<&str> {
    let field = problem.field.as_str();
    LISTS.iter().find(|start| field.starts_with(**start))?;
    let end = |mark: &str| field.find(mark).map(|start| start + mark.len());
    Some(&field[..[".resources", ".affinity", "Probe", "]"].into_iter().find_map(end)?])
}

fn remove(spec: &mut Value, field: &str) -> Option<Value> {
    let pointer = field.strip_prefix("spec")?.replace(['.', '['], "/").replace(']', "");
    let (parent, last) = pointer.rsplit_once('/')?;
    match spec.pointer_mut(parent)? {
        Value::Array(items) => last.parse().ok().filter(|index| *index < items.len()).map(|index| items.remove(index)),
        parent => parent.as_object_mut()?.remove(last),
    }
}

/// Takes out nulls and empty lists.
fn tidy(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(fields) => {
            fields.values_mut().for_each(tidy);
            fields.retain(|name, field| {
                let is_bare = name == "workload" && field.as_object().is_some_and(serde_json::Map::is_empty);
                !field.is_null() && !field.as_array().is_some_and(Vec::is_empty) && !is_bare
            });
        }
        _ => {}
    }
}
