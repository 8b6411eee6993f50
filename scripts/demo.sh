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

echo "Installing the chart. There is no node, so the operator runs as a process, under the chart's RBAC."
helm install "$namespace" charts/external-dns-operator --namespace "$namespace" --create-namespace \
  --set replicaCount=0 --set "webhook.url=https://127.0.0.1:$port" >/dev/null
cp "$KUBECONFIG" "$CLUSTER_DIR/operator.kubeconfig"
kubectl --kubeconfig "$CLUSTER_DIR/operator.kubeconfig" config set-credentials local \
  --token "$(kubectl --namespace "$namespace" create token "$namespace" --duration=240h)" >/dev/null
KUBECONFIG=$CLUSTER_DIR/operator.kubeconfig "$binary" --webhook-hosts=127.0.0.1 --webhook-bind-address="127.0.0.1:$port" \
  --metrics-bind-address="127.0.0.1:$((port + 1))" --health-probe-bind-addr="127.0.0.1:$((port + 2))" \
  >"$CLUSTER_DIR/operator.log" 2>&1 &
operator=$!
trap 'kill -9 "$operator" 2>/dev/null' EXIT
disown
curl --fail --silent --retry 60 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$((port + 2))/readyz" >/dev/null ||
  { cat "$CLUSTER_DIR/operator.log" && exit 1; }

show kubectl apply -f examples/invalid.yaml && { echo "It should have been refused." && exit 1; }
show kubectl apply -f examples/providers/infoblox.yaml
kubectl wait externaldns/sample-infoblox --for=condition=CredentialsSecretExists >/dev/null
show kubectl get externaldns
show kubectl --namespace "$namespace" get deployment,serviceaccount,secret --selector app.kubernetes.io/instance=sample-infoblox
printf '\nThe arguments of external-dns:\n'
kubectl --namespace "$namespace" get deployment external-dns-sample-infoblox \
  --output 'jsonpath={range .spec.template.spec.containers[0].args[*]}  {@}{"\n"}{end}'
show curl --silent "$metrics" | grep -E '\$ |_(admissions|reconciles)_total\{'

cat <<EOF

Without a node the pod stays Pending, so the resource stays Progressing. To play, in another terminal:

  export KUBECONFIG=$KUBECONFIG PATH=$CLUSTER_DIR/bin:\$PATH
  kubectl explain externaldns.spec.source
  tail -f $CLUSTER_DIR/operator.log

Press Ctrl-C to remove everything.
EOF
sleep infinity
