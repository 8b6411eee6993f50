//! The flags that no field stands for.

use super::{
    draft::{Draft, origin},
    variables::Given,
};

/// These say what external-dns does anyway.
const DEFAULTS: [&str; 14] = [
    "--aws-api-retries=3",
    "--aws-batch-change-size=1000",
    "--crd-source-apiversion=externaldns.k8s.io/v1alpha1",
    "--crd-source-kind=DNSEndpoint",
    "--google-batch-change-size=1000",
    "--log-format=text",
    "--metrics-address=:7979",
    "--min-ttl=0s",
    "--no-gateway-listener-sets",
    "--no-once",
    "--no-rfc2136-gss-tsig",
    "--pdns-server-id=localhost",
    "--rfc2136-min-ttl=0s",
    "--skipper-routegroup-groupversion=zalando.org/v1",
];

/// These have no bearing on records.
const REPLACED: [(&str, &str); 3] = [
    ("metrics-address", "metrics are on port 7979"),
    ("events-emit", "the gate tells objects of their names"),
    ("once", "the operand keeps running"),
];

pub(super) fn carry(draft: &mut Draft<'_>) {
    let mut args = Vec::new();
    for flag in std::mem::take(&mut draft.old.flags) {
        let name = format!("--{}", flag.name);
        let argument = match flag.value {
            None => name,
            Some(Given::Text(text)) => format!("{name}={text}"),
            Some(value) => {
                draft.differs(format!("{name} is left out, as it {}", origin(&value)));
                continue;
            }
        };
        match REPLACED.iter().find(|(replaced, _)| *replaced == flag.name) {
            _ if DEFAULTS.contains(&argument.as_str()) => {}
            Some((replaced, reason)) => draft.remark(format!("--{replaced} is left out; {reason}")),
            None => args.push(argument),
        }
    }
    draft.set("extraArgs", args);
    if draft.old.unread > 0 {
        draft.differs(format!("the command has words that are no flags ({}); they are left out", draft.old.unread));
    }
}
