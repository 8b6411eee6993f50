# shellcheck shell=bash
# The node of `with-cluster.sh --node`, which sources this inside new network, mount and process namespaces.
# Pods reach the host at 10.244.0.1, and nothing beyond it.

start_node() {
  local dir=$CLUSTER_DIR address=10.244.0.1 plugins=/opt/cni/bin fixed
  [[ -x $plugins/bridge ]] || plugins=/usr/lib/cni
  # What the programs write to fixed paths stays in this mount namespace.
  for fixed in /run /var/log /var/lib/cni /var/lib/containerd /var/lib/kubelet; do
    mkdir -p "$fixed"
    mount -t tmpfs tmpfs "$fixed"
  done
  mount --make-rshared /
  ip link set lo up
  ip link add pods type bridge
  # A bridge would otherwise take a new hardware address as pods come and go.
  ip link set pods address 02:00:00:00:00:01 up
  ip address add "$address/24" dev pods
  ip route add 10.96.0.0/16 dev pods
  echo 1 >/proc/sys/net/ipv4/ip_forward

  mkdir -p "$dir/cni" "$dir/pause"
  cat >"$dir/cni/pods.conflist" <<EOF
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods", "isGateway": true,
  "ipam": {"type": "host-local", "dataDir": "$dir/ipam", "subnet": "10.244.0.0/24", "routes": [{"dst": "10.96.0.0/16"}]}}]}
EOF
  cat >"$dir/containerd.toml" <<EOF
version = 2
# In memory, since each container's start and end would wait for the disk.
root = "/var/lib/containerd"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
restrict_oom_score_adj = true
cni = {bin_dir = "$plugins", conf_dir = "$dir/cni"}
EOF
  cat >"$dir/kubelet.yaml" <<EOF
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
resolvConf: ""
syncFrequency: 5s
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
volumePluginDir: $dir/plugins
localStorageCapacityIsolation: false
EOF
  # A container that a test kills again would wait 10 s, then 20 s, and so on. Kubelets before 1.32 cannot be told otherwise.
  if [[ $(kubelet --help) == *KubeletCrashLoopBackOffMax* ]]; then
    cat >>"$dir/kubelet.yaml" <<EOF
featureGates: {KubeletCrashLoopBackOffMax: true}
crashLoopBackOff: {maxContainerRestartPeriod: 5s}
EOF
  fi
  supervise containerd containerd --config "$dir/containerd.toml"
  start_control_plane "$address" --kubelet-preferred-address-types=InternalIP --enable-aggregator-routing=true
  await containerd ctr version
  cp "$(command -v busybox)" "$dir/pause"
  # shellcheck disable=SC2154 # set by with-cluster.sh
  "$scripts/load-image.sh" localhost/pause:1 "$dir/pause" '["/busybox", "sleep", "2147483647"]'
  supervise scheduler kube-scheduler --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0
  # Housekeeping reads the statistics of every cgroup on the machine, those of other clusters too.
  supervise kubelet kubelet --config="$dir/kubelet.yaml" --kubeconfig="$KUBECONFIG" --root-dir="$dir/kubelet" \
    --cert-dir="$dir/kubelet-pki" --node-ip="$address" --hostname-override=node --housekeeping-interval=1m
  supervise proxy kube-proxy --kubeconfig="$KUBECONFIG" --hostname-override=node --cluster-cidr=10.244.0.0/24 \
    --conntrack-max-per-core=0
  await kubelet kubectl wait --for=condition=Ready node/node --timeout=1s
}
