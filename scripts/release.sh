#!/usr/bin/env bash
# Makes the files of a release in FOLDER.
#
#   release.sh archive FOLDER BINARY OS ARCH    packs one platform's binary
#   release.sh index FOLDER PROJECT_URL         adds the Krew manifest, the SBOM and the checksums; needs syft
set -euo pipefail
root=$(dirname "$(realpath "$0")")/..
name=external-dns-operator
version=$(sed -n 's/^appVersion: //p' "$root/charts/$name/Chart.yaml")

archive() {
  local binary=$1 os=$2 arch=$3 work shell
  work=$(mktemp -d)
  mkdir "$work/completions"
  cp "$binary" "$work/$name"
  cp "$root/LICENSE" "$work"
  for shell in bash zsh fish; do
    "$work/$name" completions $shell >"$work/completions/$name.$shell"
  done
  tar -C "$work" -czf "$folder/${name}_${version}_${os}_$arch.tar.gz" $name LICENSE completions
  rm -r "$work"
}

krew_manifest() {
  local url=$1 file os arch
  cat <<END
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: externaldns
spec:
  version: v$version
  homepage: $url
  shortDescription: Preview, approve and undo DNS changes
  description: |
    Works with the ExternalDNS resources of $name: shows what
    their gates hold, approves or undoes it, and checks files offline.
  platforms:
END
  for file in "${name}_${version}"_*_*.tar.gz; do
    IFS=_ read -r _ _ os arch <<<"${file%.tar.gz}"
    cat <<END
    - selector:
        matchLabels: {os: $os, arch: $arch}
      uri: $url/releases/download/v$version/$file
      sha256: "$(sha256sum "$file" | cut -d' ' -f1)"
      bin: $name
END
  done
}

index() {
  local sums
  cd "$folder"
  compgen -G "${name}_${version}_*_*.tar.gz" >/dev/null || { echo "$folder holds no archive of $version" >&2 && exit 1; }
  krew_manifest "$1" >externaldns.yaml
  SYFT_CHECK_FOR_APP_UPDATE=false syft scan --quiet "file:$root/Cargo.lock" --source-name $name --source-version "$version" \
    --output "spdx-json=${name}_$version.spdx.json"
  rm -f SHA256SUMS
  sums=$(sha256sum -- *)
  echo "$sums" >SHA256SUMS
}

case ${1:-}:$# in
  archive:5 | index:3)
    folder=$2
    mkdir -p "$folder"
    "$1" "${@:3}"
    ;;
  *) sed -n '2,5s/^# \{0,1\}//p' "$0" && exit 2 ;;
esac
