#!/usr/bin/env bash
# Makes a one-layer image of a folder and loads it into the node of `with-cluster.sh --node`.
#
#   load-image.sh REFERENCE FOLDER ENTRYPOINT_AS_JSON
set -euo pipefail
reference=$1 folder=$2 entrypoint=$3

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
# An import hashes and copies a layer several times, which takes seconds for a large program. So the layer holds only a
# file that makes it unique, and the folder is copied to where containerd has unpacked it.
echo "$reference $work" >"$work/.image"
tar -C "$work" -cf "$work/layer.tar" .image
layer=sha256:$(sha256sum "$work/layer.tar" | cut -d' ' -f1)
cat >"$work/config.json" <<EOF
{"os": "linux", "architecture": "$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')",
 "config": {"User": "65532", "Entrypoint": $entrypoint},
 "rootfs": {"type": "layers", "diff_ids": ["$layer"]}}
EOF
echo "[{\"Config\": \"config.json\", \"RepoTags\": [\"$reference\"], \"Layers\": [\"layer.tar\"]}]" >"$work/manifest.json"
tar -C "$work" -c manifest.json config.json layer.tar | ctr --namespace k8s.io images import - >/dev/null
unpacked=$(ctr --namespace k8s.io snapshots view --mounts "view-$layer" "$layer" | sed -n 's/.*"Source": "\(.*\)".*/\1/p')
[[ -f $unpacked/.image ]] || { echo "load-image.sh: cannot find the unpacked layer of $reference" >&2 && exit 1; }
cp --recursive --dereference "$folder/." "$unpacked"
chmod --recursive a+rX "$unpacked"
