//! moto's emulator of Route 53, on the node's host.

use serde_json::{Value, json};

use crate::{
    api,
    dns::sorted,
    eventually,
    node::HOST,
    operand,
    process::{Process, attempt, free_port},
};

const XMLNS: &str = "https://route53.amazonaws.com/doc/2013-04-01/";
/// The hosted zone of classic load balancers in us-east-1.
const BALANCERS_ZONE: &str = "Z35SXDOTRQ7X7K";

pub struct Route53 {
    pub url: String,
    _process: Process,
}

impl Route53 {
    pub fn start() -> Self {
        assert_eq!(operand::dialect(), operand::V022, "v0.14 ignores AWS_ENDPOINT_URL, and calls the real service");
        let port = free_port().to_string();
        let process = Process::start("moto_server", &["--host", HOST, "--port", &port], &[]);
        let emulator = Self { url: format!("http://{HOST}:{port}"), _process: process };
        eventually("moto", || emulator.call("hostedzone", None));
        api::secret("route53", &json!({"aws_access_key_id": "id", "aws_secret_access_key": "key"}));
        emulator
    }

    /// A spec that writes here, and syncs on every change.
    pub fn publishing(&self, source: &Value) -> Value {
        let provider = json!({"type": "AWS", "aws": {"credentials": {"name": "route53"}}});
        let mut spec = operand::publishing_to(&provider, source);
        spec["workload"]["env"] = json!([{"name": "AWS_ENDPOINT_URL", "value": self.url}, {"name": "AWS_EC2_METADATA_DISABLED", "value": "true"}]);
        spec
    }

    fn call(&self, path: &str, body: Option<&str>) -> Result<String, String> {
        let url = format!("{}/2013-04-01/{path}", self.url);
        // moto picks the service from this header, and checks no signature.
        let authorization = "Authorization: AWS4-HMAC-SHA256 Credential=id/20260101/us-east-1/route53/aws4_request";
        let mut args = vec!["--silent", "--fail-with-body", "--noproxy", "*", "--header", authorization, &url];
        args.extend(body.iter().flat_map(|body| ["--header", "Content-Type: text/xml", "--data", body]));
        let answer = attempt("curl", &args, "");
        if answer.code == 0 { Ok(answer.stdout) } else { Err(format!("{answer:?}")) }
    }

    /// Calls the emulator's Cloud Map.
    #[track_caller]
    pub fn call_cloud_map(&self, action: &str, body: &Value) -> Value {
        let headers = [
            "Authorization: AWS4-HMAC-SHA256 Credential=id/20260101/us-east-1/servicediscovery/aws4_request".into(),
            format!("X-Amz-Target: Route53AutoNaming_v20170314.{action}"),
            "Content-Type: application/x-amz-json-1.1".into(),
        ];
        let mut args = vec!["--silent", "--fail-with-body", "--noproxy", "*", "--data", "@-", &self.url];
        args.extend(headers.iter().flat_map(|header| ["--header", header]));
        serde_json::from_str(&attempt("curl", &args, body.to_string()).ok()).unwrap()
    }

    /// Returns its id.
    pub fn create_zone(&self, name: &str) -> String {
        let request = format!(
            r#"<CreateHostedZoneRequest xmlns="{XMLNS}"><Name>{name}</Name><CallerReference>{name}</CallerReference></CreateHostedZoneRequest>"#
        );
        let answer = self.call("hostedzone", Some(&request)).unwrap();
        let answer = roxmltree::Document::parse(answer.trim()).unwrap();
        text_of(answer.root(), "Id").unwrap().trim_start_matches("/hostedzone/").to_owned()
    }

    /// `action` is CREATE or DELETE, and `record` a line as `records` gives it.
    pub fn change(&self, action: &str, zone: &str, record: &str) {
        let [name, kind, data] = record.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{record}") };
        let data = match data.strip_prefix("alias ") {
            Some(target) => format!(
                "<AliasTarget><HostedZoneId>{BALANCERS_ZONE}</HostedZoneId><DNSName>{target}</DNSName>\
                 <EvaluateTargetHealth>true</EvaluateTargetHealth></AliasTarget>"
            ),
            None => format!(
                "<TTL>300</TTL><ResourceRecords><ResourceRecord><Value>{data}</Value></ResourceRecord></ResourceRecords>"
            ),
        };
        let request = format!(
            "<ChangeResourceRecordSetsRequest xmlns=\"{XMLNS}\"><ChangeBatch><Changes><Change><Action>{action}</Action>\
             <ResourceRecordSet><Name>{name}</Name><Type>{kind}</Type>{data}</ResourceRecordSet>\
             </Change></Changes></ChangeBatch></ChangeResourceRecordSetsRequest>"
        );
        self.call(&format!("hostedzone/{zone}/rrset"), Some(&request)).unwrap();
    }

    /// The zone as XML.
    pub fn listing(&self, zone: &str) -> String {
        self.call(&format!("hostedzone/{zone}/rrset"), None).unwrap()
    }

    /// Sorted lines of `NAME TYPE DATA` or `NAME TYPE alias TARGET`, less those that every zone starts with.
    pub fn records(&self, zone: &str) -> Vec<String> {
        let answer = self.listing(zone);
        let answer = roxmltree::Document::parse(answer.trim()).unwrap();
        let line = |set| {
            let kind = text_of(set, "Type").filter(|kind| !["SOA", "NS"].contains(kind))?;
            let alias = text_of(set, "DNSName").map(|target| format!("alias {}", target.trim_end_matches('.')));
            let data = alias.unwrap_or_else(|| text_of(set, "Value").unwrap().to_owned());
            Some(format!("{} {kind} {data}", text_of(set, "Name").unwrap().trim_end_matches('.')))
        };
        sorted(answer.descendants().filter(|node| node.has_tag_name("ResourceRecordSet")).filter_map(line).collect())
    }
}

fn text_of<'a>(parent: roxmltree::Node<'a, '_>, tag: &str) -> Option<&'a str> {
    parent.descendants().find(|node| node.has_tag_name(tag))?.text()
}
