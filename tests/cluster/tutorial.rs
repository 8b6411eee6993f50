//! The commands of docs/tutorial.md, as the page has them.

use harness::{ecosystem, node, operand::V022, page, process::which};

use crate::runner::Need::Dialect;

tests![its_commands_print_what_it_shows: [Dialect(V022)]];

fn its_commands_print_what_it_shows() {
    node::uninstall();
    ecosystem::provide_images("docker.io/library/external-dns-operator");
    let bind = "docker.io/internetsystemsconsortium/bind9:9.18";
    node::load_image_with_programs_in("usr/sbin", bind, &[&which("named").unwrap()], &[]);
    // Its resource reads every namespace, and would publish what earlier tests have left.
    harness::process::shell("kubectl delete ingress --all --all-namespaces");
    page::run("docs/tutorial.md", |_| {});
}
