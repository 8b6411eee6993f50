//! When objects are told of a problem, and of its end.

use external_dns_operator::{gate::plan::Notices, resource::NameState};
use serde_json::json;

fn state(name: &str, reason: &str) -> NameState {
    let is_record = !["NoTarget", "Filtered"].contains(&reason);
    let state = json!({
        "name": name, "type": if is_record { "A" } else { "" }, "targets": [], "source": "ingress/a/shop", "wanted": is_record,
        "published": reason == "Published", "reason": reason, "message": "m",
    });
    serde_json::from_value(state).unwrap()
}

/// Each step is the time in seconds, and the object's states. Returns the Events, each with its time.
fn events(steps: &[(i64, &[NameState])]) -> Vec<String> {
    let (mut notices, mut all) = (Notices::default(), Vec::new());
    for (seconds, states) in steps {
        notices.update(states, seconds * 1000);
        let taken = std::iter::from_fn(|| notices.take(seconds * 1000));
        all.extend(taken.map(|notice| format!("{seconds} {} {}", notice.reason, notice.note().unwrap())));
    }
    all
}

#[test]
fn an_address_that_comes_soon_earns_no_event() {
    let [lacking, pending, published] = ["NoTarget", "Pending", "Published"].map(|reason| [state("a", reason)]);
    assert_eq!(events(&[(0, &lacking), (19, &lacking), (20, &published), (99, &published)]), [""; 0]);
    let late =
        events(&[(0, &lacking), (20, &lacking), (30, &lacking), (40, &pending), (41, &published), (99, &published)]);
    assert_eq!(late, ["20 NoTarget a: m", "41 Published a: it is published now"]);
}

#[test]
fn a_problem_ends_when_its_name_or_the_corrected_one_is_published() {
    let (typo, mended) =
        ([state("a..b", "InvalidName"), state("c", "Pinned")], [state("a.b", "Published"), state("c", "Published")]);
    assert_eq!(
        events(&[(0, &typo), (1, &mended)]),
        ["0 InvalidName a..b: m", "0 Pinned c: m", "1 Published a.b (and 1 more of its names): it is published now"]
    );
    assert_eq!(events(&[(0, &typo[..1]), (1, &[])]).len(), 1, "a deleted object is not told");
}

#[test]
fn a_filter_on_labels_earns_no_event() {
    let quiet = [NameState { is_quiet: true, ..state("a", "Filtered") }];
    assert_eq!(events(&[(0, &quiet), (99, &quiet)]), [""; 0]);
}
