//! A record's values as DNS compares them, whatever their spelling, and as each provider must be sent them.

use std::net::IpAddr;

use hickory_proto::rr::{Name, RData};
use itertools::Itertools;

use super::text;
use crate::{names::plain, resource::providers::Text};

/// One spelling for all that mean the same.
pub fn canonical(record_type: &str, value: &str) -> String {
    match record_type {
        "TXT" => String::from_utf8_lossy(&text::bytes(value)).into_owned(),
        "MX" | "SRV" | "NAPTR" => with_fields(record_type, value),
        _ => value.parse::<IpAddr>().map_or_else(|_| plain(value), |address| address.to_string()),
    }
}

/// A value that ends in a host, which here gets a final dot.
fn with_fields(record_type: &str, value: &str) -> String {
    // A provider lists a null MX without its dot, as "0 ".
    let (fields, host) = value.trim_end_matches('.').rsplit_once(char::is_whitespace).unwrap_or_default();
    let typed = format!("{} {}.", fields.trim(), plain(host));
    let ascii = Name::to_ascii;
    match record_type.parse().ok().and_then(|kind| RData::try_from_str(kind, &typed).ok()) {
        Some(RData::MX(mx)) => format!("{} {}", mx.preference, ascii(&mx.exchange)),
        Some(RData::SRV(srv)) => format!("{} {} {} {}", srv.priority, srv.weight, srv.port, ascii(&srv.target)),
        Some(RData::NAPTR(mut rule)) => {
            // The letter case of the expression does count.
            rule.flags.make_ascii_uppercase();
            rule.services.make_ascii_uppercase();
            rule.to_string()
        }
        _ => typed.split_whitespace().join(" "),
    }
}

/// A value in the form that the provider keeps. The error says why there is none.
pub fn spelled(record_type: &str, value: &str, form: Text) -> Result<String, &'static str> {
    match record_type {
        "TXT" => text::spelled(value, form),
        "NAPTR" => Ok(value.into()),
        // external-dns lists it without the dot, and Cloudflare's provider finds a record by its text.
        "MX" if !value.ends_with(" .") => Ok(canonical(record_type, value).trim_end_matches('.').into()),
        _ => Ok(canonical(record_type, value)),
    }
}

/// Whether the internet cannot reach an address. `None` if the target is no address.
pub fn is_private(target: &str) -> Option<bool> {
    Some(match target.parse::<IpAddr>().ok()?.to_canonical() {
        IpAddr::V4(address) => {
            let is_carriers = matches!(address.octets(), [100, 64..128, ..]);
            address.is_private() || address.is_loopback() || address.is_link_local() || is_carriers
        }
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local() || address.is_unicast_link_local(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_value_are_equal() {
        for (record_type, one, other) in [
            ("AAAA", "2001:DB8:0:0::1", "2001:db8::1"),
            ("CNAME", "LB.Example.net.", "lb.example.net"),
            ("CNAME", "bücher.example", "xn--bcher-kva.example."),
            ("MX", "010  Mail.example.com.", "10 mail.example.com"),
            ("MX", "10 bücher.example", "10 xn--bcher-kva.example"),
            ("MX", "0 .", "0 "),
            ("SRV", "1 05 443\tMy_Host.example.com.", "1 05 443 my_host.example.com"),
            ("SRV", "1 05 443 Host.example.com.", "1 5 443 host.example.com"),
            (
                "NAPTR",
                r#"100 10 s sip+d2u "" _SIP._udp.example.net."#,
                r#"100  10 "S" "SIP+D2U" "" _sip._udp.example.net."#,
            ),
            ("TXT", r#""v=spf1 " "-all""#, "v=spf1 -all"),
            ("TXT", r#""say \"\195\188\"""#, r#"say "ü" "#.trim_end()),
        ] {
            assert_eq!(canonical(record_type, one), canonical(record_type, other), "{one}");
        }
        assert_ne!(canonical("TXT", "Token"), canonical("TXT", "token"));
        assert_ne!(canonical("NAPTR", r#"1 1 "U" "" "!a!b!" ."#), canonical("NAPTR", r#"1 1 "U" "" "!A!b!" ."#));
    }

    #[test]
    fn a_value_is_sent_as_a_server_lists_it() {
        for (record_type, typed, sent) in [
            ("AAAA", "2001:DB8:0:0::1", "2001:db8::1"),
            ("CNAME", "Bücher.example.", "xn--bcher-kva.example"),
            ("MX", "010  Mail.example.com.", "10 mail.example.com"),
            ("MX", "0 .", "0 ."),
            ("SRV", "1  5 443 Host.example.com.", "1 5 443 host.example.com."),
        ] {
            assert_eq!(spelled(record_type, typed, Text::AsTyped).as_deref(), Ok(sent));
        }
    }
}
