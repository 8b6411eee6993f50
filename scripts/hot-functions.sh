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
# The API server has used HTTP/2.
curl --http1.1 --insecure --silent --data '{}' \
  "https://127.0.0.1:$port/validate-externaldns-olm-openshift-io-v1beta1-externaldns" >/dev/null
kill "$server"
wait "$server"

{
  echo '/* Written by "make hot-functions". A line that matches nothing does no harm. */'
  echo 'SECTIONS { .text.hot : { *('
  # Identical functions share an address, and their section may have any of their names.
  # Hashes differ in each build, so they are left out. The start of a name says nearly as much as the whole.
  nm "$binary" | awk -v profile="$profile" '
    BEGIN { while (getline <profile) if (sub(/^fn=/, "")) ran[$0] }
    $2 ~ /^[tT]$/ { address[$3] = $1; if ($3 in ran) hot[$1] }
    END { for (name in address) if (address[name] in hot) print name }' |
    sed -En 's/17h[0-9a-f]{16}E.*//; /^_R/s/Cs[A-Za-z0-9]+_/*/g; s/^(_[ZR].{1,52}).*/.text*.\1*/p' | LC_ALL=C sort --unique
  echo ') } } INSERT BEFORE .text;'
} >"$output"
