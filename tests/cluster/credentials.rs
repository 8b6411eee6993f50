//! Secrets and the trusted CA bundle: late, changed, broken or gone.

use harness::{
    Json, NAMESPACE, api, assert_contains,
    operator::{self, Launch, Operator, without_webhooks},
    resources::{self, Arrival, await_reason, create, template},
    stand_ins::EXTERNAL_SECRET,
    until,
};
use serde_json::{Value, json};

tests![
    a_changed_secret_restarts_the_operand_and_a_broken_one_does_not,
    a_missing_secret_quotes_its_external_secret,
    the_trusted_ca_and_the_proxy_are_passed_on,
    every_order_of_arrival_converges,
];

fn using(secret: &str) -> Value {
    json!({"provider": {"type": "Cloudflare", "cloudflare": {"credentials": {"name": secret}}}})
}

fn a_changed_secret_restarts_the_operand_and_a_broken_one_does_not() {
    let operator = Operator::with(&json!({"log": {"level": "trace"}}));
    let token =
        || api::get(&api::own("secrets", "external-dns-credentials-rotate")).unwrap()["data"]["apiToken"].take();
    api::secret("rotating", &json!({"apiToken": "first-token\n"}));
    create("rotate", &using("rotating"));
    let first = template("rotate");
    assert_eq!(token(), "Zmlyc3QtdG9rZW4=", "first-token, without the newline");
    api::secret("rotating", &json!({"apiToken": "one"}));
    until("a new pod template", || template("rotate") != first);
    let second = template("rotate");

    api::secret("rotating", &json!({"token": "misplaced"}));
    assert_contains(
        &await_reason("rotate", "CredentialsSecretExists", "SecretInvalid"),
        "rotating lacks the key apiToken",
    );
    api::delete(&api::own("secrets", "rotating"));
    assert_contains(&await_reason("rotate", "Ready", "SecretNotFound"), "keeps its last good copy");
    api::delete(&resources::deployment_path("rotate"));
    assert_eq!((template("rotate"), token()), (second, json!("b25l")));

    let events = json!(api::list("/api/v1/namespaces/default/events?fieldSelector=involvedObject.name%3Drotate"));
    for said in [operator.process.log(), events.to_string()] {
        assert_contains(&said, "lacks the key apiToken");
        for value in ["first-token", "Zmlyc3QtdG9rZW4", "misplaced", "bWlzcGxhY2Vk"] {
            assert!(!said.contains(value), "{value} is in {said}");
        }
    }
}

fn a_missing_secret_quotes_its_external_secret() {
    let _operator = Operator::start();
    create("vault", &using("from-vault"));
    assert_contains(
        &await_reason("vault", "Ready", "SecretNotFound"),
        "the Secret external-dns-operator/from-vault does not exist",
    );
    EXTERNAL_SECRET.serve();
    let ready = json!({"type": "Ready", "status": "False", "message": "could not get secret data from provider"});
    let fields = json!({"spec": {"target": {"name": "from-vault"}}, "status": {"conditions": [ready]}});
    api::apply(&EXTERNAL_SECRET.object(NAMESPACE, "maker", &fields));
    let quote = "the ExternalSecret maker says: could not get secret data from provider";
    until(quote, || await_reason("vault", "Ready", "SecretNotFound").contains(quote));
    api::secret("from-vault", &json!({"apiToken": "t"}));
    await_reason("vault", "CredentialsSecretExists", "SecretFound");
}

fn the_trusted_ca_and_the_proxy_are_passed_on() {
    operator::install(&json!({"trustedCAConfigMap": "bundle"}));
    let env = vec![("http_proxy", "http://user:pa$(s)@proxy.test".into()), ("NO_PROXY", ".svc".into())];
    let _operator = Launch { env, ..Launch::default() }.start();
    resources::await_admission();
    create("trusting", &json!({}));
    assert_contains(&await_reason("trusting", "Ready", "TrustedCANotFound"), "bundle with the key ca-bundle.crt");
    let bundle = |text: &str| {
        let metadata = json!({"namespace": NAMESPACE, "name": "bundle"});
        api::apply(
            &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"ca-bundle.crt": text}}),
        );
    };
    bundle("one");
    let first = template("trusting");
    let env = first["spec"]["containers"][0]["env"]
        .items()
        .iter()
        .map(|v| format!("{}={}", v["name"].text(), v["value"].text()));
    let expected =
        ["HTTP_PROXY=http://user:pa$$(s)@proxy.test", "NO_PROXY=.svc", "SSL_CERT_DIR=/etc/pki/ca-trust/extracted/pem"];
    assert_eq!(env.take(3).collect::<Vec<_>>(), expected);
    bundle("two");
    until("a new pod template", || template("trusting") != first);
}

/// Nothing here is retried or polled by the operator, so only a watch can finish it.
fn every_order_of_arrival_converges() {
    let mut operator = Operator::start();
    let orders = resources::arrival_orders();
    assert_eq!(orders.len(), 24);
    for (name, order) in orders {
        operator.process.kill();
        for (position, arrival) in order.into_iter().enumerate() {
            match arrival {
                Arrival::Resource if order[..position].contains(&Arrival::Operator) => {
                    resources::await_admission();
                    arrival.happen(&name);
                    until("a first status", || resources::status(&name)["observedGeneration"] == 1);
                }
                Arrival::Resource => without_webhooks(|| arrival.happen(&name)),
                Arrival::Operator => operator.restart(),
                Arrival::Secret | Arrival::Namespace => arrival.happen(&name),
            }
        }
        resources::await_scope(&name, &[&name]);
        resources::await_replicas(&name, 1);
        api::delete(&resources::path(&name));
    }
}
