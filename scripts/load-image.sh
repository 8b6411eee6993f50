#!/usr/bin/env bash
# Makes a one-layer image of a folder and loads it into the node of `with-cluster.sh --node`.
#
#   load-image.sh REFERENCE FOLDER ENTRYPOINT_AS_JSON
set -euo pipefail
reference=$1 folder=$2 entrypoint=$3

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
tar -C "$folder" --dereference --mode=a+rX -cf "$work/layer.tar" .
cat >"$work/config.json" <<EOF
{"os": "linux", "architecture": "$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')",
 "config": {"User": "65532", "Entrypoint": $entrypoint},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum "$work/layer.tar" | cut -d' ' -f1)"]}}
EOF
echo "[{\"Config\": \"config.json\", \"RepoTags\": [\"$reference\"], \"Layers\": [\"layer.tar\"]}]" >"$work/manifest.json"
tar -C "$work" -c manifest.json config.json layer.tar | ctr --namespace k8s.io images import - >/dev/null
