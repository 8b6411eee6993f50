//! Waiting for gates, with progress on standard error.

use std::time::{Duration, Instant};

use super::{
    cluster::{Cluster, Gate, Resource, Snapshot},
    error::Error,
    terminal::{counted, tell},
};
use crate::{decide::Reason, resource::ConditionStatus};

const PAUSE: Duration = Duration::from_millis(400);
/// A provider that is still starting fails too, so a failure counts only once it has outlasted a gate's next try.
const GRACE: Duration = Duration::from_secs(12);

/// Reasons of Ready that waiting is unlikely to end.
const FAILURES: [Reason; 14] = [
    Reason::SecretNotFound,
    Reason::SecretInvalid,
    Reason::TrustedCANotFound,
    Reason::SourceAPINotServed,
    Reason::NoNamespaces,
    Reason::NamespaceNotFound,
    Reason::NamespaceForbidden,
    Reason::ApplyFailed,
    Reason::PodCreationFailed,
    Reason::ImagePullFailed,
    Reason::ContainerCannotStart,
    Reason::OperandCrashing,
    Reason::SyncFailing,
    Reason::ZoneNotListed,
];

pub enum Progress {
    Done,
    Waiting(String),
    Failing(String),
}

pub struct Wait<'a> {
    pub name: &'a str,
    pub timeout: Duration,
    /// What to do if it does not end well.
    pub advice: String,
}

impl Wait<'_> {
    pub async fn until(
        self,
        cluster: &Cluster,
        judge: impl Fn(&Snapshot) -> Result<Progress, Error>,
    ) -> Result<Snapshot, Error> {
        let (started, mut told, mut failing_since) = (Instant::now(), String::new(), None);
        loop {
            let state = match cluster.snapshot(self.name).await {
                Ok(snapshot) => match judge(&snapshot)? {
                    Progress::Done => return Ok(snapshot),
                    Progress::Failing(cause) if failing_since.get_or_insert_with(Instant::now).elapsed() >= GRACE => {
                        return Err(Error::Failing { cause, advice: self.advice });
                    }
                    Progress::Failing(cause) => format!("waiting, as {cause}"),
                    Progress::Waiting(what) => {
                        failing_since = None;
                        format!("waiting for {what}")
                    }
                },
                Err(error) if error.is_passing() => format!("waiting, as the API server fails: {error}"),
                Err(error) => return Err(error),
            };
            if started.elapsed() >= self.timeout {
                return Err(Error::TimedOut { seconds: self.timeout.as_secs(), state, advice: self.advice });
            }
            if state != told {
                tell(&state);
                told = state;
            }
            tokio::time::sleep(PAUSE).await;
        }
    }
}

/// The Ready condition's message, if it tells of a failure. It can have the provider's own words, unlike a report.
pub fn failure(resource: &Resource) -> Option<&str> {
    let ready = resource.status.condition("Ready").filter(|ready| ready.status == ConditionStatus::False)?;
    FAILURES.iter().any(|reason| format!("{reason:?}") == ready.reason).then_some(&ready.message)
}

/// How far these gates are with an order. `has_taken` says whether one has acted on it.
pub fn carried_out(snapshot: &Snapshot, names: &[&str], order: &str, has_taken: impl Fn(&Gate) -> bool) -> Progress {
    let gates: Vec<&Gate> = snapshot.gates.iter().filter(|gate| names.contains(&gate.name.as_str())).collect();
    let under_way: usize = gates.iter().map(|gate| gate.report.under_way).sum();
    let failed: usize = gates.iter().map(|gate| gate.report.failed).sum();
    if gates.len() < names.len() {
        Progress::Failing("the journal has gone".into())
    } else if let Some(fault) = gates.iter().find_map(|gate| gate.report.fault.as_ref()) {
        Progress::Failing(failure(&snapshot.resource).map_or_else(|| fault.to_string(), str::to_owned))
    } else if !gates.into_iter().all(has_taken) {
        Progress::Waiting(format!("the gate to take {order}"))
    } else if failed > 0 {
        let see = format!("kubectl externaldns records {}", snapshot.resource.name());
        Progress::Failing(format!("the provider has not made {} (see: {see})", counted(failed, "change")))
    } else if under_way > 0 {
        Progress::Waiting(format!("{} to show in DNS", counted(under_way, "change")))
    } else {
        Progress::Done
    }
}

/// How far a resource is from a plan. `what` names the thing that is waited for.
pub fn planned(snapshot: &Snapshot, is_ready: impl Fn(&Gate) -> bool, what: &str) -> Result<Progress, Error> {
    let Snapshot { resource, gates } = snapshot;
    if !gates.is_empty() && gates.iter().all(is_ready) {
        return Ok(Progress::Done);
    }
    if resource.is_suspended() {
        return Err(Error::Suspended(resource.name().into()));
    }
    let is_current = resource.status.observed_generation == resource.metadata.generation;
    if let Some(stalled) = resource.status.condition("Stalled").filter(|_| is_current) {
        return Err(Error::Failing {
            cause: stalled.message.clone(),
            advice: "nothing can be planned until then".into(),
        });
    }
    let fault = gates.iter().find_map(|gate| gate.report.fault.as_ref()).map(ToString::to_string);
    Ok(match (failure(resource).map(str::to_owned).or(fault), resource.status.condition("Ready")) {
        (Some(cause), _) => Progress::Failing(cause),
        (None, None) => Progress::Waiting("the operator".into()),
        (None, Some(ready)) if ready.status == ConditionStatus::True => Progress::Waiting(what.into()),
        (None, Some(ready)) => Progress::Waiting(format!("{what}: {}", ready.message)),
    })
}
