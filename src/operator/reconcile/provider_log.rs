//! Finding the errors in a provider's log. It answers a gate with a bare 500, and tells the cause to its log alone.

use std::collections::BTreeSet;

use super::{crash::secrets_of, redact};
use crate::{
    decide::{Facts, ProviderErrors, Subject},
    k8s::client,
    names::ancestry,
    operator::state::Cluster,
    render,
    resource::{NameReason, gate::GateFault},
};

/// It only sums up the errors before it.
const SUMMARY: &str = "failed to submit all changes";

pub(super) async fn errors(cluster: &Cluster, subject: &Subject<'_>, facts: &Facts) -> kube::Result<ProviderErrors> {
    let is_providers = |fault: &GateFault| {
        matches!(fault, GateFault::Unreadable(_) | GateFault::Refused(_) | GateFault::ZoneNotListed(_))
    };
    let faulty = subject.reports(facts).find_map(|(ledger, report)| Some((ledger, report.fault.as_ref()?)));
    let is_webhook = subject.spec.as_ref().is_ok_and(|spec| spec.provider.webhook_block().is_some());
    let (container, mut errors) = (if is_webhook { "webhook" } else { render::PROVIDER }, ProviderErrors::default());
    for (ledger, report) in subject.reports(facts) {
        let examples = report.names.iter().flat_map(|names| &names.examples);
        let failed =
            examples.filter(|example| [NameReason::Rejected, NameReason::NotApplied].contains(&example.reason));
        let names: BTreeSet<&str> = failed.map(|example| example.name.as_str()).collect();
        let has_fault = faulty.is_some_and(|(first, fault)| first == ledger && is_providers(fault));
        if names.is_empty() && !has_fault {
            continue;
        }
        // The first gate's pod has no zone.
        let pods = facts.live_pods().filter(|pod| pod.zone.as_deref().is_none_or(|zone| ledger.ends_with(zone)));
        let pod = pods.max_by_key(|pod| pod.zone.is_some());
        let (Some(pod), Some(secrets)) = (pod, secrets_of(cluster, subject, facts).await?) else { continue };
        let log =
            client::log(&cluster.client, &cluster.pods.path(&pod.name), container, false).await.unwrap_or_default();
        let words = |line: &str| {
            redact::crash_cause(line, secrets.iter().flat_map(|content| content.data.values()).map(Vec::as_slice))
        };
        errors.last = errors.last.or_else(|| last_error(&log).filter(|_| has_fault).map(words));
        errors
            .by_name
            .extend(names.iter().filter_map(|name| Some(((*name).into(), words(error_of(name, &names, &log)?)))));
    }
    Ok(errors)
}

fn is_error(line: &str) -> bool {
    let is_lesser = ["info", "debug", "warning"].iter().any(|level| line.contains(&format!("level={level}")));
    !is_lesser && line.to_lowercase().contains("error")
}

fn last_error(log: &str) -> Option<&str> {
    let mut errors = log.lines().rev().filter(|line| is_error(line));
    errors.clone().find(|line| !line.contains(SUMMARY)).or_else(|| errors.next())
}

fn mentions(line: &str, name: &str) -> bool {
    let words = line.split(|c: char| !c.is_alphanumeric() && !"-_.*".contains(c));
    // Azure gives the name within its zone, and the zone.
    let is_split = |zone: &str| {
        let within = name.strip_suffix(zone).unwrap_or_default().trim_end_matches('.');
        line.contains(&format!("'{zone}'"))
            && line.contains(&format!("'{}'", if within.is_empty() { "@" } else { within }))
    };
    words.map(|word| word.trim_end_matches('.')).any(|word| word.eq_ignore_ascii_case(name))
        || ancestry(name).any(is_split)
}

/// The last error that is about this name, and about no other of those that have `failed`. Many errors name no
/// record, and then the lines since the error before tell what was being written.
fn error_of<'a>(name: &str, failed: &BTreeSet<&str>, log: &'a str) -> Option<&'a str> {
    let is_others = |line: &&str| failed.iter().any(|other| *other != name && mentions(line, other));
    let lines: Vec<&str> = log.lines().collect();
    lines.split_inclusive(|line| is_error(line)).rev().find_map(|call| {
        let (error, before) = call.split_last().filter(|(last, _)| is_error(last) && !is_others(last))?;
        let is_alone = || before.iter().any(|line| mentions(line, name)) && !before.iter().any(is_others);
        (mentions(error, name) || (!error.contains(SUMMARY) && is_alone())).then_some(*error)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(log: &str) -> [Option<String>; 2] {
        let names = ["a.example.com", "b.a.example.com"];
        names.map(|name| error_of(name, &names.into(), log).map(|line| redact::crash_cause(line, [].into_iter())))
    }

    fn line(level: &str, message: &str) -> String {
        format!("time=\"1\" level={level} msg=\"{message}\"\n")
    }

    #[test]
    fn an_error_without_a_name_belongs_to_the_name_that_was_sent_alone() {
        let [a, b] = ["a", "b.a"].map(|label| line("info", &format!("Adding RR: {label}.example.com 0 A 192.0.2.1")));
        let [both, first, second] = ["both", "REFUSED", "NOTZONE"].map(|text| line("error", text));
        let log = [&a, &b, &both, &a, &first, &line("error", "again"), &b, &second, &a, &b, &both]
            .map(String::as_str)
            .concat();
        assert_eq!(found(&log), ["REFUSED", "NOTZONE"].map(|text| Some(text.into())));
        assert_eq!(found(&[a, b, both].concat()), [None, None]);
    }

    #[test]
    fn an_error_that_names_a_record_belongs_to_it() {
        let azure = "Failed to update A record named 'b.a' for DNS zone 'example.com': too many";
        let cloudflare = line("error", "invalid").replace('\n', " record=a.example.com type=A\n");
        let log = [cloudflare, line("error", azure), line("error", "failed to submit all changes")].concat();
        assert_eq!(found(&log), [Some("invalid".into()), Some(azure.into())]);
        assert!(last_error(&log).is_some_and(|line| line.contains("too many")));
    }
}
