//! Completions for shells, and for kubectl when the binary is its plugin.

use clap::{Args, Command};
use clap_complete::Shell;

/// kubectl runs a file of this name to complete the words after `kubectl externaldns`.
pub const KUBECTL_FILE: &str = "kubectl_complete-externaldns";

#[derive(Args)]
pub struct Options {
    /// The shell to write a script for
    shell: Shell,
}

pub fn script(options: &Options, mut command: Command) -> String {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(options.shell, &mut command, name, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// The candidates for the last of `words`, one a line, and then Cobra's directive: 4 keeps file names out, 0 offers them.
pub fn for_kubectl(mut plugin: Command, words: &[String]) -> String {
    plugin.build();
    let (partial, before) = words.split_last().map_or(("", words), |(last, before)| (last.as_str(), before));
    let chosen = before.iter().find_map(|word| plugin.find_subcommand(word));
    let mut candidates: Vec<String> = if partial.starts_with('-') {
        let flags = chosen.unwrap_or(&plugin).get_arguments().filter(|flag| !flag.is_hide_set());
        flags.filter_map(|flag| Some(format!("--{}", flag.get_long()?))).collect()
    } else if chosen.is_none() && before.last().is_none_or(|word| word != "--kubeconfig") {
        let commands = plugin.get_subcommands().filter(|command| !command.is_hide_set());
        commands.map(|command| command.get_name().to_owned()).collect()
    } else {
        return ":0\n".into();
    };
    candidates.retain(|candidate| candidate.starts_with(partial));
    candidates.push(":4\n".into());
    candidates.join("\n")
}
