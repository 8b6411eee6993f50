# shellcheck shell=bash disable=SC2154 # demo.sh, which sources this, sets namespace and port
# The last part of the demo: a real external-dns writes to a BIND on loopback, and dig reads the record back.

# Debian keeps named off a user's PATH.
PATH=$PATH:/usr/sbin
external_dns=${EXTERNAL_DNS_BIN:-external-dns}
[[ $external_dns != */* ]] || external_dns=$(realpath --canonicalize-missing "$external_dns")

# Prints what to install, one a line.
missing_for_records() {
  command -v "$external_dns" >/dev/null ||
    echo "  external-dns v0.22 (https://github.com/kubernetes-sigs/external-dns), on PATH or in EXTERNAL_DNS_BIN"
  command -v named >/dev/null || echo "  named, from the package bind9 or bind"
  command -v dig >/dev/null || echo "  dig, from the package bind9-dnsutils or bind-utils"
}

# The operator renders flags for the version that the image's tag tells.
operand_image() {
  local version=v0.22.0
  ! command -v "$external_dns" >/dev/null || [[ $("$external_dns" --help 2>&1) == *annotation-prefix* ]] || version=v0.14.2
  echo "registry.k8s.io/external-dns/external-dns:$version"
}

# await_answer NAME TYPE LOG
await_answer() {
  local deadline=$((SECONDS + 90)) answer
  until answer=$(dig +short +time=1 +tries=1 -p "$dns_port" @127.0.0.1 "$1" "$2") && [[ $answer ]]; do
    ((SECONDS < deadline)) || { echo "$1 did not resolve:" && tail "$CLUSTER_DIR/$3.log" && exit 1; } >&2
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
  await_answer example.com SOA named
  kubectl --namespace "$namespace" create secret generic tsig --from-literal "tsigSecret=$secret" >/dev/null
}

# Does the kubelet's work for the resource NAME: the Deployment's arguments, its key and its ServiceAccount.
start_operand() {
  local name=$1 args secret
  mapfile -t args < <(arguments_of "$name" | sed 's/\$\$/$/g' | grep -v '^--metrics-address=')
  secret=$(kubectl --namespace "$namespace" get secret "external-dns-credentials-$name" \
    --output 'go-template={{base64decode .data.tsigSecret}}')
  EXTERNAL_DNS_RFC2136_TSIG_SECRET=$secret background external-dns "$external_dns" "${args[@]}" \
    --metrics-address="127.0.0.1:$((port + 4))" --kubeconfig="$(kubeconfig_of "external-dns-$name")"
}

publish_a_record() {
  printf '\nStarting BIND on loopback, and external-dns as a process with the arguments of its Deployment.\n'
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
  extraArgs: [--events]
END
  show cat "$CLUSTER_DIR/bind.yaml"
  show kubectl apply -f "$CLUSTER_DIR/bind.yaml"
  show kubectl create ingress web --rule 'web.example.com/*=web:80' \
    --annotation external-dns.alpha.kubernetes.io/target=192.0.2.1
  kubectl wait externaldns/bind --for=condition=CredentialsSecretExists >/dev/null
  start_operand bind
  await_answer web.example.com A external-dns
  show dig +short -p "$dns_port" @127.0.0.1 web.example.com
}
