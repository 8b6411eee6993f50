//! Annotations whose value external-dns cannot read. It goes on as if they were absent, and tells only its log.

use std::time::Duration;

use serde_json::Value;

use super::Reader;
use crate::syntax::text::quoted;

const HOSTNAME_SOURCES: &[&str] = &["annotation-only", "defined-hosts-only"];
/// Each annotation, its values, and whether their letter case counts.
const CHOICES: [(&str, &[&str], bool); 5] = [
    ("access", &["public", "private"], true),
    ("alias", &["true", "false"], true),
    ("endpoints-type", &["NodeExternalIP", "HostIP"], true),
    ("gateway-hostname-source", HOSTNAME_SOURCES, false),
    ("ingress-hostname-source", HOSTNAME_SOURCES, false),
];

fn is_ttl(text: &str) -> bool {
    let duration = text.parse::<kube::core::Duration>().ok().filter(|duration| !duration.is_negative());
    let seconds = duration.map(|duration| Duration::from(duration).as_secs()).or_else(|| text.parse().ok());
    seconds.is_some_and(|seconds| seconds > 0 && i32::try_from(seconds).is_ok())
}

/// The message for an annotation or an option that has no effect.
pub fn unreadable(name: &str, value: &str, expected: &str) -> String {
    format!("{name} is ignored, as {} is not {expected}; correct it", quoted(value))
}

impl Reader {
    pub(super) fn unreadable_annotations(&self, object: &Value) -> Vec<String> {
        let complaint = |name: &str, expected: &str, is_sound: &dyn Fn(&str) -> bool| {
            let value = self.annotation(object, name).filter(|value| !is_sound(value))?;
            Some(unreadable(&format!("the annotation {name}"), value, expected))
        };
        let choices = CHOICES.into_iter().filter_map(|(name, words, has_case)| {
            let is_sound = |value: &str| {
                words.iter().any(|word| *word == value || (!has_case && word.eq_ignore_ascii_case(value)))
            };
            complaint(name, &words.join(" or "), &is_sound)
        });
        choices.chain(complaint("ttl", "a positive time such as 300 or 5m", &is_ttl)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ttl_is_seconds_or_a_duration_of_at_least_a_second() {
        assert_eq!(["300", "+300", "5m", "1h30m", "1.5s", "2147483647"].map(is_ttl), [true; 6]);
        assert_eq!(["", "0", "-5m", "500ms", "5 m", " 300", "1d", "five", "2147483648"].map(is_ttl), [false; 9]);
    }
}
