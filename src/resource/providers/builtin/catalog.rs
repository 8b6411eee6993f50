//! What each provider does with zone ids, a dry run and the options of a record, as read from its code in external-dns.
//! The flag tables say which of them an operand has.

use super::TRAITS;
use crate::resource::providers::{Behaviour, Calls, Sets, Traits};

pub struct Entry {
    pub traits: Traits,
    /// It exits without one out of each of these lists. Each item is a variable, which may stand for a flag.
    pub needs: &'static [&'static [&'static str]],
    /// The flag that names a file which it reads, and that flag's default.
    pub file: Option<(&'static str, &'static str)>,
    /// Flags that it shares with another provider.
    pub shared_flags: &'static [&'static str],
    pub(super) server_flag: Option<&'static str>,
    pub(super) zone_type_flag: Option<&'static str>,
    pub(super) reads_owner_id: bool,
}

impl Entry {
    pub fn named(name: &str) -> &'static Self {
        CATALOG.iter().find(|entry| entry.traits.name.eq_ignore_ascii_case(name)).unwrap_or(&UNKNOWN)
    }

    /// Whether a flag, given without its dashes, is one of this provider's.
    pub fn takes(&self, flag: &str) -> bool {
        flag.starts_with(self.traits.flag_prefix) || self.shared_flags.contains(&flag)
    }

    /// A hosted service that honours a dry run and ignores zone ids, as most do.
    const fn new(name: &'static str, flag_prefix: &'static str) -> Self {
        let behaviour = Behaviour::WITHOUT_SETS;
        Self {
            traits: Traits { name, flag_prefix, hosted: true, honours_dry_run: true, behaviour, ..TRAITS },
            ..UNKNOWN
        }
    }

    const fn sets(mut self) -> Self {
        self.traits.behaviour.sets = Sets::Kept;
        self
    }

    const fn needs(self, needs: &'static [&'static [&'static str]]) -> Self {
        Self { needs, ..self }
    }

    const fn file(self, flag: &'static str, default: &'static str) -> Self {
        Self { file: Some((flag, default)), ..self }
    }

    const fn zone_ids(mut self) -> Self {
        self.traits.honours_zone_ids = true;
        self
    }

    const fn no_dry_run(mut self) -> Self {
        self.traits.honours_dry_run = false;
        self
    }

    /// The domain filter limits its names, and not its zones.
    const fn any_zone(mut self) -> Self {
        self.traits.filters_zones_by_domain = false;
        self
    }

    /// Another provider may reach the same server.
    const fn self_run(mut self) -> Self {
        (self.traits.hosted, self.traits.behaviour.calls) = (false, Calls::UNLIMITED);
        self
    }

    const fn etcd(name: &'static str, record_options: &'static [(&'static str, &'static str)]) -> Self {
        let mut entry = Self::new(name, "coredns-").any_zone().self_run();
        (entry.traits.record_options, entry.reads_owner_id) = (record_options, true);
        entry
    }
}

const UNKNOWN: Entry = Entry {
    traits: TRAITS,
    needs: &[],
    file: None,
    shared_flags: &[],
    server_flag: None,
    zone_type_flag: None,
    reads_owner_id: false,
};

// v0.22 keeps only those options of a record that begin with the provider's name. So skydns never sees coredns/ ones,
// nor scaleway its own scw/ ones, and neither gets them behind the gate.
pub const CATALOG: &[Entry] = &[
    Entry::new("akamai", "akamai-"),
    // A dry run still updates records, and only private zones are chosen by id.
    Entry { zone_type_flag: Some("--alibaba-cloud-zone-type"), ..Entry::new("alibabacloud", "alibaba-cloud-") }
        .file("--alibaba-cloud-config-file", "/etc/kubernetes/alibaba-cloud.json")
        .zone_ids()
        .no_dry_run(),
    Entry {
        shared_flags: &["aws-zone-type", "aws-assume-role", "aws-assume-role-external-id", "aws-api-retries"],
        zone_type_flag: Some("--aws-zone-type"),
        reads_owner_id: true,
        ..Entry::new("aws-sd", "aws-sd-")
    },
    Entry::new("civo", "civo-").needs(&[&["CIVO_TOKEN"]]),
    Entry::etcd("coredns", &[("coredns-*", "coredns/*")]),
    Entry::new("designate", "designate-").needs(&[&["OS_AUTH_URL"]]).self_run(),
    Entry::new("digitalocean", "digitalocean-").needs(&[&["DO_TOKEN"]]),
    Entry::new("dnsimple", "dnsimple-").needs(&[&["DNSIMPLE_OAUTH"]]).zone_ids(),
    Entry::new("dyn", "dyn-").needs(&[&["EXTERNAL_DNS_DYN_USERNAME"], &["EXTERNAL_DNS_DYN_CUSTOMER_NAME"]]),
    Entry::new("exoscale", "exoscale-")
        .needs(&[&["EXTERNAL_DNS_EXOSCALE_APIKEY"], &["EXTERNAL_DNS_EXOSCALE_APISECRET"]])
        .any_zone(),
    Entry::new("gandi", "gandi-").needs(&[&["GANDI_PAT", "GANDI_KEY"]]),
    Entry::new("godaddy", "godaddy-").needs(&[&["EXTERNAL_DNS_GODADDY_API_KEY"], &["EXTERNAL_DNS_GODADDY_API_SECRET"]]),
    Entry::new("ibmcloud", "ibmcloud-").file("--ibmcloud-config-file", "/etc/kubernetes/ibmcloud.json").zone_ids(),
    // It takes no notice of a dry run, and has nothing to write to.
    Entry::new("inmemory", "inmemory-").any_zone().sets(),
    Entry::new("linode", "linode-").needs(&[&["LINODE_TOKEN"]]),
    Entry::new("ns1", "ns1-").needs(&[&["NS1_APIKEY"]]).zone_ids(),
    Entry { zone_type_flag: Some("--oci-zone-scope"), ..Entry::new("oci", "oci-") }
        .file("--oci-config-file", "/etc/kubernetes/oci.yaml")
        .zone_ids()
        .sets(),
    Entry::new("ovh", "ovh-"),
    Entry { server_flag: Some("--pihole-server"), ..Entry::new("pihole", "pihole-") }
        .needs(&[&["EXTERNAL_DNS_PIHOLE_SERVER"]])
        .any_zone(),
    Entry::new("plural", "plural-").needs(&[&["PLURAL_ACCESS_TOKEN"]]).any_zone().no_dry_run(),
    Entry::new("rcodezero", "rcodezero-").needs(&[&["RC0_API_KEY"]]),
    Entry::new("rdns", "rdns-").needs(&[&["RDNS_ROOT_DOMAIN"]]).any_zone().self_run(),
    Entry::new("safedns", "safedns-").needs(&[&["SAFEDNS_TOKEN"]]).no_dry_run(),
    Entry::new("scaleway", "scaleway-"),
    Entry::etcd("skydns", &[]),
    Entry::new("tencentcloud", "tencent-cloud-")
        .file("--tencent-cloud-config-file", "/etc/kubernetes/tencent-cloud.json")
        .no_dry_run(),
    Entry::new("transip", "transip-")
        .needs(&[&["EXTERNAL_DNS_TRANSIP_ACCOUNT"]])
        .file("--transip-keyfile", "")
        .any_zone(),
    Entry::new("ultradns", "ultradns-").needs(&[&["ULTRADNS_USERNAME"], &["ULTRADNS_PASSWORD"], &["ULTRADNS_BASEURL"]]),
    Entry::new("vinyldns", "vinyldns-").needs(&[&["VINYLDNS_ACCESS_KEY"]]).zone_ids().self_run(),
    Entry::new("vultr", "vultr-").needs(&[&["VULTR_API_KEY"]]).no_dry_run(),
];
