# Ready and Synced. The clock starts at 2030-01-01T00:00:00Z. tests/offline/decisions/tables.rs describes the form.
- name: Ready follows the syncs
  steps:
    - {sync: Starting, spec: {}, then: {Ready: False AwaitingFirstSync, Synced: Unknown AwaitingFirstSync, events: []}}
    - {sync: Synced, then: {Ready: True Running, Synced: True Synced}}
    - {sync: Stale, then: {Ready: False SyncStale, events: [Warning SyncStale], writes: []}}
    - {sync: ZoneNotListed, then: {Ready: False ZoneNotListed, says: check the zone}}

- name: unreachable metrics are no fault
  steps:
    - spec: {}
    - {sync: Unreachable, then: {Ready: True Running, Synced: Unknown MetricsUnreachable}}

- name: nor are they a recovery, and neither is a new leader
  steps:
    - {sync: Failing, spec: {}, then: {Ready: False SyncFailing}}
    - {sync: Unreachable, then: {Ready: False SyncFailing, Synced: False SyncFailing, writesStatus: false, events: []}}
    - {sync: NotLookedYet, then: {Ready: False SyncFailing, writesStatus: false}}
    - {sync: Synced, then: {Ready: True Running, events: [Normal Running]}}

- name: a view that has exited is a fault at once, and its next run has 30 seconds
  steps:
    - spec: {source: {namespaces: [one]}}
    - objects:
        Pod/a:
          status:
            initContainerStatuses:
              - {name: view, ready: false, state: {waiting: {}}, lastState: &killed {terminated: {reason: OOMKilled, exitCode: 137}}}
      then: {Ready: False ViewNotReady, says: "the view exited (OOMKilled, exit code 137)", recheck: null}
    - objects:
        Pod/a:
          status:
            initContainerStatuses:
              - {name: view, ready: false, state: &running {running: {startedAt: "2030-01-01T00:00:00Z"}}, lastState: *killed}
      then: {Ready: True Running, recheck: 30}
    - {seconds: 29, then: {Ready: True Running, recheck: 1}}
    - {seconds: 1, then: {Ready: False ViewNotReady, says: has not read every namespace, recheck: null}}
    - objects: {Pod/a: {status: {initContainerStatuses: [{name: view, ready: true, state: *running, lastState: *killed}]}}}
      then: {Ready: True Running, recheck: null}

- name: a pod that cannot run says why
  steps:
    - spec: {}
    - objects: {Pod/a: {status: {containerStatuses: [{name: external-dns, state: {waiting: {reason: ErrImagePull}}}]}}}
      then: {Ready: False ImagePullFailed}
    - objects: {Pod/a: {status: {conditions: [{type: PodScheduled, status: "False", message: no node fits}]}}}
      then: {Ready: False Unschedulable, says: no node fits}
    - objects:
        Deployment/external-dns-a: {status: {conditions: [{type: ReplicaFailure, status: "True", message: over quota}]}}
      then: {Ready: False PodCreationFailed, says: over quota, writes: []}
