#!/usr/bin/env bash
# A tour of the operator on a local control plane: `with-cluster.sh demo.sh BINARY`, or `make demo`.
set -euo pipefail
binary=$(realpath "$1")
cd "$(dirname "$0")/.."
namespace=external-dns-operator port=$((20000 + RANDOM % 12000))
metrics=http://127.0.0.1:$((port + 1))/metrics

show() {
  printf '\n\033[1m$ %s\033[0m\n' "$*"
  "$@"
}

# background NAME COMMAND... runs until the demo ends, and logs to NAME.log.
background() {
  "${@:2}" >"$CLUSTER_DIR/$1.log" 2>&1 &
  started+=($!)
  disown
}
started=()
trap 'kill -9 "${started[@]}" 2>/dev/null' EXIT

# Prints the path of a kubeconfig for a ServiceAccount.
kubeconfig_of() {
  local file=$CLUSTER_DIR/$1.kubeconfig
  cp "$KUBECONFIG" "$file"
  kubectl --kubeconfig "$file" config set-credentials local \
    --token "$(kubectl --namespace "$namespace" create token "$1" --duration=240h)" >/dev/null
  echo "$file"
}

# arguments_of RESOURCE CONTAINER prints one argument a line, as the kubelet would pass them.
arguments_of() {
  local list=initContainers
  [[ $2 != external-dns ]] || list=containers
  kubectl --namespace "$namespace" get deployment "external-dns-$1" \
    --output "jsonpath={range .spec.template.spec.${list}[?(@.name==\"$2\")].args[*]}{@}{\"\\n\"}{end}" |
    sed 's/\$\$/$/g'
}

# shellcheck source=scripts/demo-records.sh
source scripts/demo-records.sh

echo "Installing the chart. There is no node, so the operator runs as a process, under the chart's RBAC."
helm install "$namespace" charts/external-dns-operator --namespace "$namespace" --create-namespace \
  --set replicaCount=0 --set "webhook.url=https://127.0.0.1:$port" >/dev/null
KUBECONFIG=$(kubeconfig_of "$namespace") background operator "$binary" --externaldns-image="$(operand_image)" \
  --webhook-hosts=127.0.0.1 --webhook-bind-address="127.0.0.1:$port" \
  --metrics-bind-address="127.0.0.1:$((port + 1))" --health-probe-bind-addr="127.0.0.1:$((port + 2))"
curl --fail --silent --retry 60 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$((port + 2))/readyz" >/dev/null ||
  { cat "$CLUSTER_DIR/operator.log" && exit 1; }

show kubectl apply -f examples/invalid.yaml && { echo "It should have been refused." && exit 1; }
show kubectl apply -f examples/providers/infoblox.yaml
kubectl wait externaldns/sample-infoblox --for=condition=CredentialsSecretExists >/dev/null
show kubectl get externaldns
show kubectl --namespace "$namespace" get deployment,serviceaccount,secret --selector app.kubernetes.io/instance=sample-infoblox
printf '\nThe arguments of the external-dns that plans:\n'
arguments_of sample-infoblox external-dns | sed 's/^/  /'
printf '\nAnd of the one that writes, behind the gate:\n'
arguments_of sample-infoblox provider | sed 's/^/  /'
show curl --silent "$metrics" | grep -E '\$ |_(admissions|reconciles)_total\{'

missing=$(missing_for_records)
if [[ $missing ]]; then
  printf '\nThe last steps publish real records and hold an accident. To see them, install:\n%s\n' "$missing"
elif gate_ports_are_taken; then
  printf '\nThe last steps publish real records and hold an accident. To see them, free the ports 7976 and 8888.\n'
else
  publish_records
  hold_an_accident
fi

cat <<EOF

Without a node, pods stay Pending and resources stay Progressing. To play, in another terminal:

  export KUBECONFIG=$KUBECONFIG PATH=$CLUSTER_DIR/bin:\$PATH
  kubectl explain externaldns.spec.source
  tail -f $CLUSTER_DIR/operator.log

Press Ctrl-C to remove everything.
EOF
sleep infinity
