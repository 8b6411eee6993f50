#!/usr/bin/env bash
# Runs a command against a new, real Kubernetes cluster, and removes the cluster afterwards.
#
#   with-cluster.sh COMMAND...           etcd, kube-apiserver and kube-controller-manager on loopback
#   with-cluster.sh --bare COMMAND...    the same without kube-controller-manager
#   with-cluster.sh --node COMMAND...    also a node that runs pods; needs root, and has no route out
#
# The command gets KUBECONFIG, the programs on PATH, and CLUSTER_DIR, which holds the logs.
set -euo pipefail
scripts=$(dirname "$(realpath "$0")")

mode=control-plane
case ${1:-} in --bare | --node | --inside-node) mode=${1#--} && shift ;; esac
(($#)) || { sed -n '2,8s/^# \?//p' "$0" && exit 2; }

# A port below the range that the kernel hands out, on which nothing listens.
free_port() {
  local port
  while port=$((20000 + RANDOM % 12000)) && (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

# Restarts the program whenever it exits, so a test can kill NAME.pid. It waits while NAME.hold exists.
supervise() {
  local name=$1
  shift
  # shellcheck disable=SC2016 # expanded by the inner shell
  setsid bash -c 'while [[ -d ${0%/*} ]]; do [[ -e $0.hold ]] || { "$@" & echo $! >"$0.pid"; wait $!; }; sleep 0.2; done' \
    "$CLUSTER_DIR/$name" "$@" </dev/null >>"$CLUSTER_DIR/$name.log" 2>&1 &
  echo $! >>"$CLUSTER_DIR/groups"
  disown
}

await() {
  local name=$1 deadline=$((SECONDS + 120))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "$name did not start:" && tail "$CLUSTER_DIR/$name.log" && exit 1; } >&2
    sleep 0.2
  done
}

# The API server would make RSA keys, and spend a tenth of its time signing with them.
make_keys() {
  local address=$1 pki=$CLUSTER_DIR/pki name
  mkdir "$pki"
  for name in accounts ca apiserver; do
    openssl ecparam -name prime256v1 -genkey -noout -out "$pki/$name.key"
  done
  openssl req -x509 -key "$pki/ca.key" -subj /CN=ca -days 365 -out "$pki/ca.crt"
  openssl req -new -key "$pki/apiserver.key" -subj /CN=apiserver |
    openssl x509 -req -CA "$pki/ca.crt" -CAkey "$pki/ca.key" -set_serial 1 -days 365 -out "$pki/apiserver.crt" \
      -extfile <(echo "subjectAltName=IP:$address,IP:10.96.0.1,DNS:localhost,DNS:kubernetes.default.svc") 2>/dev/null
  cat "$pki/ca.crt" >>"$pki/apiserver.crt"
}

start_control_plane() {
  local address=$1 dir=$CLUSTER_DIR etcd port token
  shift
  etcd=http://127.0.0.1:$(free_port) port=$(free_port) token=$(openssl rand -hex 16)
  echo "$etcd" >"$dir/etcd.url"
  echo "$token,admin,admin,system:masters" >"$dir/tokens.csv"
  make_keys "$address"
  cat >"$dir/audit.yaml" <<EOF
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, userGroups: [system:serviceaccounts]}, {level: None}]
EOF
  cat >"$KUBECONFIG" <<EOF
apiVersion: v1
kind: Config
clusters: [{name: local, cluster: {server: "https://$address:$port", certificate-authority: $dir/pki/apiserver.crt}}]
users: [{name: local, user: {token: "$token"}}]
contexts: [{name: local, context: {cluster: local, user: local}}]
current-context: local
EOF
  chmod 600 "$KUBECONFIG"
  # etcd 3.4 starts on arm64 only with this.
  ETCD_UNSUPPORTED_ARCH=arm64 supervise etcd etcd --data-dir "$dir/etcd-data" --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
    --listen-peer-urls "http://127.0.0.1:$(free_port)" --unsafe-no-fsync
  supervise apiserver kube-apiserver --etcd-servers="$etcd" --secure-port="$port" \
    --tls-cert-file="$dir/pki/apiserver.crt" --tls-private-key-file="$dir/pki/apiserver.key" \
    --bind-address="$address" --advertise-address="$address" --service-cluster-ip-range=10.96.0.0/16 \
    --token-auth-file="$dir/tokens.csv" --authorization-mode=RBAC \
    --enable-admission-plugins=OwnerReferencesPermissionEnforcement \
    --service-account-issuer=https://kubernetes.default.svc --service-account-key-file="$dir/pki/accounts.key" \
    --service-account-signing-key-file="$dir/pki/accounts.key" \
    --audit-policy-file="$dir/audit.yaml" --audit-log-path="$dir/audit.log" --audit-log-maxsize=10000 "$@"
  # It takes many tries, and curl starts faster than kubectl.
  await apiserver curl --fail --silent --noproxy '*' --cacert "$dir/pki/apiserver.crt" "https://$address:$port/readyz"
  [[ $mode == bare ]] && return
  # Nothing here has persistent volumes, autoscalers or CronJobs, and their controllers poll.
  local controllers='*,-attachdetach,-persistentvolume-binder,-persistentvolume-expander,-horizontalpodautoscaling,-cronjob'
  supervise controller-manager kube-controller-manager --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0 \
    --service-account-private-key-file="$dir/pki/accounts.key" --root-ca-file="$dir/pki/apiserver.crt" \
    --flex-volume-plugin-dir="$dir/plugins" --kube-api-qps=200 --kube-api-burst=400 --controllers="$controllers"
  await controller-manager kubectl get serviceaccount default
}

clean_up() {
  [[ ! -f $CLUSTER_DIR/groups ]] || sed 's/^/-/' "$CLUSTER_DIR/groups" | xargs kill -9 -- 2>/dev/null || true
  rm -rf "$CLUSTER_DIR" 2>/dev/null || { sleep 1 && rm -rf "$CLUSTER_DIR"; }
}

if [[ $mode == inside-node ]]; then
  # shellcheck source=scripts/node.sh
  source "$scripts/node.sh"
  start_node
  # These ids mean nothing outside this process namespace, whose end stops every program.
  rm "$CLUSTER_DIR/groups"
  "$@"
  exit
fi

CLUSTER_DIR=$(mktemp -d "${TMPDIR:-/tmp}/cluster.XXXXXX")
export CLUSTER_DIR KUBECONFIG=$CLUSTER_DIR/kubeconfig KUBECACHEDIR=$CLUSTER_DIR/cache
trap clean_up EXIT
trap 'exit 130' INT TERM HUP
# One test holds a thousand connections, which the usual limit would not allow.
(($(ulimit -Sn) >= 8192)) || ulimit -Sn 8192 || true
programs=(etcd kube-apiserver kube-controller-manager kubectl helm)
[[ $mode != node ]] || programs+=(kube-scheduler kubelet kube-proxy helm3 helm4)
"$scripts/tools.sh" "$CLUSTER_DIR/bin" "${programs[@]}"
export PATH=$CLUSTER_DIR/bin:$PATH NO_PROXY=127.0.0.1,10.244.0.0/24

if [[ $mode == node ]]; then
  trap 'rm -f "$CLUSTER_DIR/groups"; clean_up' EXIT
  unshare --net --mount --pid --fork --kill-child --mount-proc "$0" --inside-node "$@"
else
  start_control_plane 127.0.0.1 --endpoint-reconciler-type=none
  "$@"
fi
