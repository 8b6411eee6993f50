#!/usr/bin/env bash
# Runs the server under callgrind, and writes a linker script that puts the functions which ran side by side.
# The kernel maps code in blocks of 64 KiB, so a function among unused ones makes those resident too.
#
#   with-cluster.sh hot-functions.sh BINARY_WITH_SYMBOLS OUTPUT
set -euo pipefail
binary=$(realpath "$1") output=$(realpath "$2")
cd "$(dirname "$0")/.."
namespace=external-dns-operator port=$((20000 + RANDOM % 12000)) profile=$CLUSTER_DIR/profile

helm install "$namespace" charts/external-dns-operator --namespace "$namespace" --create-namespace \
  --set replicaCount=0 --set "webhook.url=https://127.0.0.1:$port" >/dev/null
valgrind --quiet --tool=callgrind --demangle=no --compress-strings=no --callgrind-out-file="$profile" \
  "$binary" --leader-elect --webhook-hosts=127.0.0.1 --webhook-bind-address="127.0.0.1:$port" \
  --metrics-bind-address="127.0.0.1:$((port + 1))" --health-probe-bind-addr="127.0.0.1:$((port + 2))" >/dev/null 2>&1 &
server=$!
trap 'kill -9 "$server" 2>/dev/null || true' EXIT
curl --fail --silent --retry 60 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$((port + 2))/readyz" >/dev/null

for example in examples/providers/*.yaml; do
  kubectl apply -f "$example" >/dev/null 2>&1
  kubectl wait externaldns --all --for=jsonpath='{.status.observedGeneration}' >/dev/null
  curl --fail --silent "http://127.0.0.1:$((port + 1))/metrics" >/dev/null
  kubectl delete externaldns --all >/dev/null
done
# Beyond 200, resources share their bindings.
for index in {1..210}; do
  echo ---
  echo "{apiVersion: externaldns.olm.openshift.io/v1beta1, kind: ExternalDNS, metadata: {name: zone-$index}, spec: {
    provider: {type: RFC2136, rfc2136: {host: ns.example.com, zones: [zone-$index.example.com]}},
    source: {type: Ingress, labelFilter: {matchLabels: {dns: public}}}}}"
done | kubectl create -f - >/dev/null 2>&1
kubectl wait externaldns --all --for=jsonpath='{.status.observedGeneration}' --timeout=10m >/dev/null
# The API server has used HTTP/2.
curl --http1.1 --insecure --silent --data '{}' \
  "https://127.0.0.1:$port/validate-externaldns-olm-openshift-io-v1beta1-externaldns" >/dev/null
kill "$server"
wait "$server"

# Identical functions share an address, and their section may have any of their names.
names=$(nm "$binary" | awk -v profile="$profile" '
  BEGIN { while (getline <profile) if (sub(/^fn=/, "")) ran[$0] }
  $2 ~ /^[tT]$/ { address[$3] = $1; if ($3 in ran) hot[$1] }
  END { for (name in address) if (address[name] in hot) print name }')

# section NAME SED_PROGRAM
section() {
  echo "$1 : { *("
  sed -En "$2" <<<"$names" | LC_ALL=C sort --unique
  echo ') }'
}
{
  echo '/* Written by "make hot-functions". A line that matches nothing does no harm. */'
  echo 'SECTIONS {'
  # Only its hash tells one instance of a generic function from the others. The standard library's names have none.
  section .text.hot 's/^_ZN.*(17h[0-9a-f]{16}E).*/.text*\1*/p; /^_R/{s/Cs[A-Za-z0-9]+_/*/g; s/^(.{1,54}).*/.text*.\1*/p}'
  # Hashes change with the compiler, the version and the dependencies. The start of a name then still finds the function.
  section .text.warm 's/17h[0-9a-f]{16}E.*//; s/^(_Z.{1,52}).*/.text*.\1*/p'
  echo '} INSERT BEFORE .text;'
} >"$output"
