# shellcheck shell=bash disable=SC2154 # demo.sh, which sources this, sets binary, namespace and port
# The last part of the demo: a real external-dns writes to a BIND on loopback, dig reads the records back, and the gate
# holds an accident.

# Debian keeps named off a user's PATH.
PATH=$PATH:/usr/sbin
external_dns=${EXTERNAL_DNS_BIN:-external-dns}
[[ $external_dns != */* ]] || external_dns=$(realpath --canonicalize-missing "$external_dns")
# More than the 3 deletions that the default limit always allows.
hosts=(web api shop docs mail)

# Prints what to install, one a line.
missing_for_records() {
  command -v "$external_dns" >/dev/null ||
    echo "  external-dns v0.22 (https://github.com/kubernetes-sigs/external-dns), on PATH or in EXTERNAL_DNS_BIN"
  command -v named >/dev/null || echo "  named, from the package bind9 or bind"
  command -v dig >/dev/null || echo "  dig, from the package bind9-dnsutils or bind-utils"
}

# No flag moves the gate's port or the provider's.
gate_ports_are_taken() {
  grep --quiet --no-messages -E "^ *[0-9]+: [0-9A-F]+:$(printf '(%04X|%04X)' 7976 8888) [0-9A-F:]+ 0A " /proc/net/tcp{,6}
}

# The operator renders flags for the version that the image's tag tells.
operand_image() {
  local version=v0.22.0
  ! command -v "$external_dns" >/dev/null || [[ $("$external_dns" --help 2>&1) == *annotation-prefix* ]] || version=v0.14.2
  echo "registry.k8s.io/external-dns/external-dns:$version"
}

# Ends the demo with a message and the last lines of each log.
fail() {
  echo "$1" >&2
  tail "$CLUSTER_DIR"/{named,provider,view,collector}.log >&2 2>/dev/null || true
  exit 1
}

# await_answer NAME TYPE
await_answer() {
  local deadline=$((SECONDS + 90)) answer
  until answer=$(dig +short +time=1 +tries=1 -p "$dns_port" @127.0.0.1 "$1" "$2") && [[ $answer ]]; do
    ((SECONDS < deadline)) || fail "$1 did not resolve."
    sleep 0.5
  done
}

start_bind() {
  local dir=$CLUSTER_DIR/bind secret
  secret=$(openssl rand -base64 32) dns_port=$((port + 3))
  mkdir "$dir"
  printf '%s\n' '@ 60 SOA ns hostmaster 1 60 60 60 60' '@ 60 NS ns' 'ns 60 A 127.0.0.1' >"$dir/zone"
  cat >"$dir/named.conf" <<END
options { directory "$dir"; listen-on port $dns_port { 127.0.0.1; }; listen-on-v6 { none; }; recursion no; notify no;
          dnssec-validation no; pid-file none; session-keyfile none; };
controls { };
key "external-dns" { algorithm hmac-sha256; secret "$secret"; };
zone "example.com" { type primary; file "zone"; allow-transfer { key external-dns; }; allow-update { key external-dns; }; };
END
  background named named -g -c "$dir/named.conf"
  await_answer example.com SOA
  kubectl --namespace "$namespace" create secret generic tsig --from-literal "tsigSecret=$secret" >/dev/null
}

# Does the kubelet's work for the resource NAME: each container is a process, with the Deployment's arguments and its
# own credentials. Only paths and the ports that can move are replaced.
start_operand() {
  local name=$1 args secret view_config=$CLUSTER_DIR/view.kubeconfig
  local replaced='^--(metrics-address|health-probe-bind-addr|write-kubeconfig|kubeconfig)='
  secret=$(kubectl --namespace "$namespace" get secret "external-dns-credentials-$name" \
    --output 'go-template={{base64decode .data.tsigSecret}}')

  mapfile -t args < <(arguments_of "$name" provider | grep -Ev "$replaced")
  EXTERNAL_DNS_RFC2136_TSIG_SECRET=$secret background provider "$external_dns" "${args[@]}" \
    --metrics-address="127.0.0.1:$((port + 4))"

  mapfile -t args < <(arguments_of "$name" view | grep -Ev "$replaced")
  KUBECONFIG=$(kubeconfig_of "external-dns-$name") background view "$binary" "${args[@]}" \
    --write-kubeconfig="$view_config" --api-port=$((port + 5)) --health-probe-bind-addr="127.0.0.1:$((port + 6))"
  curl --fail --silent --retry 60 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$((port + 6))/readyz" >/dev/null ||
    fail "The view did not start."

  mapfile -t args < <(arguments_of "$name" external-dns | grep -Ev "$replaced")
  background collector "$external_dns" "${args[@]}" --metrics-address="127.0.0.1:$((port + 7))" --kubeconfig="$view_config"
}

publish_records() {
  local host
  printf '\nStarting BIND on loopback, and the provider, the gate and the collector as processes.\n'
  start_bind
  cat >"$CLUSTER_DIR/bind.yaml" <<END
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata: {name: bind}
spec:
  provider:
    type: RFC2136
    rfc2136:
      host: 127.0.0.1
      port: $dns_port
      zones: [example.com]
      tsig: {keyName: external-dns, secret: {name: tsig}}
  source: {type: Ingress}
END
  show cat "$CLUSTER_DIR/bind.yaml"
  show kubectl apply -f "$CLUSTER_DIR/bind.yaml"
  for host in "${hosts[@]}"; do
    show kubectl create ingress "$host" --rule "$host.example.com/*=$host:80" \
      --annotation external-dns.alpha.kubernetes.io/target=192.0.2.1
  done
  kubectl wait externaldns/bind --for=condition=CredentialsSecretExists >/dev/null
  start_operand bind
  for host in "${hosts[@]}"; do
    await_answer "$host.example.com" A
  done
  show dig +short -p "$dns_port" @127.0.0.1 web.example.com
}

hold_an_accident() {
  printf '\nNow an accident. Without the gate, it would delete every record.\n'
  show kubectl delete ingress --all
  kubectl wait externaldns/bind --for="jsonpath={.status.plan.delete}=${#hosts[@]}" --timeout=90s >/dev/null ||
    fail "The deletions were not held."
  show kubectl get externaldns bind --output 'jsonpath-as-json={.status.plan}'
  show dig +short -p "$dns_port" @127.0.0.1 web.example.com
  await_answer web.example.com A
  printf '\nThe records stay until the Ingresses are back, or until someone approves:\n\n  %s approve bind %s\n' \
    "$binary" "$(kubectl get externaldns bind --output 'jsonpath={.status.plan.id}')"
}
