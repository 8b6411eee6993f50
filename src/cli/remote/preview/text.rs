//! A preview as text, and as a comment for a pull request.

use itertools::Itertools;

use super::effect::{Preview, Unpublished};
use crate::{
    cli::remote::{
        Answer, diff,
        terminal::{self, Call, counted},
    },
    syntax::text::listed,
};

/// GitHub takes a comment of up to 65,536 characters.
const MOST_BYTES: usize = 25_000;

/// Users' text stays text in a code block, as long as its fence is longer than any that the text has.
fn block(language: &str, lines: &[String]) -> String {
    let (mut text, count) = (terminal::lines(lines.iter().cloned()), lines.len());
    if text.len() > MOST_BYTES {
        text.truncate(text[..text.floor_char_boundary(MOST_BYTES)].rfind('\n').map_or(0, |end| end + 1));
        text = format!("{text}and {} more lines\n", count - text.lines().count());
    }
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    if count == 0 { String::new() } else { format!("\n{fence}{language}\n{}\n{fence}\n", text.trim_end()) }
}

/// The names, by their cause.
fn explained(heading: &str, names: &[Unpublished]) -> Vec<String> {
    let by_cause =
        names.iter().into_group_map_by(|one| (one.reason, &one.message)).into_iter().sorted_by_key(|(cause, _)| *cause);
    let group = |((reason, message), names): (_, Vec<&Unpublished>)| {
        [format!("  {}", listed(names.iter().map(|one| &one.name))), format!("    {reason:?}: {message}")]
    };
    let heading = format!("{heading} {}:", counted(names.len(), "name"));
    [heading].into_iter().chain(by_cause.flat_map(group)).filter(|_| !names.is_empty()).collect()
}

impl Preview {
    /// These have only numbers and a resource's name, which is plain.
    fn summary(&self) -> Vec<String> {
        let (plan, tally) = (&self.plan, diff::planned(&self.plan.changes));
        let changes = if tally.is_empty() { "no record would change".into() } else { tally };
        let mut lines = vec![format!(
            "Preview of {}: {changes}; published: {} -> {}.",
            plan.name, self.published.before, self.published.after
        )];
        for (reason, count) in plan
            .changes
            .iter()
            .filter_map(|line| line.reason)
            .counts_by(|reason| format!("{reason:?}"))
            .into_iter()
            .sorted()
        {
            lines.push(format!("Would be held for approval as {reason}: {}.", counted(count, "change")));
        }
        lines.extend(
            (plan.unlisted > 0)
                .then(|| format!("Not listed, for lack of room: {}.", counted(plan.unlisted, "more change"))),
        );
        lines.extend((plan.pins > 0).then(|| format!("Would stay pinned: {}.", counted(plan.pins, "name"))));
        lines
    }

    fn names(&self) -> Vec<String> {
        let gained = &self.gained_names;
        let gained = (!gained.is_empty())
            .then(|| format!("Would newly publish {}: {}", counted(gained.len(), "name"), listed(gained)));
        let (lost, failed) = (
            explained("Would no longer publish", &self.lost_names),
            explained("Could not publish", &self.unpublished_names),
        );
        lost.into_iter().chain(failed).chain(gained).collect()
    }
}

impl Answer for Preview {
    /// To a new resource, the records that it finds as it wants them are no gain.
    fn is_negative(&self) -> bool {
        self.plan.id.is_some()
            || !self.lost_names.is_empty()
            || !self.unpublished_names.is_empty()
            || (!self.is_new && !self.gained_names.is_empty())
    }

    fn text(&self, _: &Call) -> String {
        let changes = diff::table(&self.plan.changes, None);
        if !self.is_markdown {
            return terminal::lines(changes.into_iter().chain(self.names()).chain(self.summary()));
        }
        let warnings = self.warnings.iter().map(|warning| format!("Warning: {warning}"));
        let summary = format!("### {}\n", self.summary().join("\n\n"));
        [summary, block("diff", &changes), block("text", &warnings.chain(self.names()).collect_vec())].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_ends_a_block_or_overfills_a_comment() {
        assert_eq!(block("text", &["a\n````\n<img>".into()]), "\n`````text\na ```` <img>\n`````\n");
        let long = block("text", &vec!["x".repeat(99); 1000]);
        assert!(long.len() < 2 * MOST_BYTES && long.ends_with("and 750 more lines\n```\n"));
    }
}
