//! Completions, in a real bash and by kubectl's protocol for plugins.

use harness::{
    assert_contains,
    process::{attempt, run},
};

use crate::commands::operator;

fn under_the_name(name: &str, args: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_external-dns-operator"), folder.path().join(name)).unwrap();
    run(folder.path().join(name), args)
}

#[test]
fn bash_completes_commands_and_flags_under_both_names() {
    for name in ["external-dns-operator", "kubectl-externaldns"] {
        let script = under_the_name(name, &["completions", "bash"]);
        for (typed, offered) in [("appr", "approve"), ("undo --rel", "--release")] {
            let press_tab = format!(
                r#"COMP_WORDS=({name} {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
                   function=$(complete -p {name} | sed 's/.*-F \([^ ]*\).*/\1/')
                   $function {name} "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[@]}}""#
            );
            assert_eq!(attempt("bash", &[], format!("{script}\n{press_tab}")).ok().trim(), offered, "{name}");
        }
    }
}

#[test]
fn other_shells_get_a_script_and_an_unknown_one_gets_the_list() {
    for shell in ["zsh", "fish", "powershell"] {
        assert_contains(&operator(&["completions", shell], "").ok(), "approve");
    }
    let refusal = operator(&["completions", "csh"], "");
    assert_eq!(refusal.code, 2);
    assert_contains(&refusal.stderr, "possible values: bash");
}

#[test]
fn kubectl_is_told_the_candidates() {
    for (words, answer) in [
        (&["appr"][..], "approve\n:4\n"),
        (&["--context", "prod", "und"], "undo\n:4\n"),
        (&["undo", "public", "--rel"], "--release\n:4\n"),
        (&["plan", "--cont"], "--context\n:4\n"),
        (&["vie"], ":4\n"),
        (&["plan", "-f", ""], ":0\n"),
    ] {
        assert_eq!(under_the_name("kubectl_complete-externaldns", words), answer, "{words:?}");
    }
}
