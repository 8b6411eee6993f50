#!/usr/bin/env bash
# Links the named Kubernetes programs into DIR, fetching pinned versions of those that are missing.
#
#   tools.sh DIR PROGRAM...
#
# It looks in KUBEBUILDER_ASSETS and PATH, then on conda-forge, then at the projects' own releases.
# Set K8S_VERSION to use that Kubernetes whatever is installed.
set -euo pipefail

readonly pinned=1.34.3
readonly kubernetes=${K8S_VERSION:-$pinned} etcd=3.4.16 helm3=3.19.0 helm4=4.2.0
readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/external-dns-operator

die() {
  echo "tools.sh: $*" >&2
  exit 1
}

installed() {
  local program=$1 found
  [[ $program != kube* || -z ${K8S_VERSION:-} ]] || return 1
  found=$(PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH command -v "${program%[34]}") || return 1
  [[ $program != helm[34] || $("$found" version --short) == "v${program#helm}."* ]] || return 1
  realpath --no-symlinks "$found"
}

from_conda() {
  local prefix=$1 package=$2 conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2
}

# download URL CHECKSUMS_URL FILE
download() {
  local sums
  curl --fail --silent --show-error --location --retry 3 --output "$3" "$1" || die "cannot download $1"
  sums=$(curl --fail --silent --show-error --location --retry 3 "$2") || die "cannot download $2"
  [[ $sums == *"$(sha256sum "$3" | cut -d' ' -f1)"* ]] || die "$1 does not match its checksum"
}

from_release() {
  local prefix=$1 file=$2 version=$3 arch url
  arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  mkdir -p "$prefix/bin"
  case $file in
    kube*)
      url=https://dl.k8s.io/release/v$version/bin/linux/$arch/$file
      download "$url" "$url.sha256" "$prefix/download"
      install "$prefix/download" "$prefix/bin/$file"
      ;;
    etcd)
      url=https://github.com/etcd-io/etcd/releases/download/v$version
      download "$url/etcd-v$version-linux-$arch.tar.gz" "$url/SHA256SUMS" "$prefix/download"
      tar -xzf "$prefix/download" -C "$prefix/bin" --strip-components=1 --no-same-owner "etcd-v$version-linux-$arch/etcd"
      ;;
    helm)
      url=https://get.helm.sh/helm-v$version-linux-$arch.tar.gz
      download "$url" "$url.sha256sum" "$prefix/download"
      tar -xzf "$prefix/download" -C "$prefix/bin" --strip-components=1 --no-same-owner "linux-$arch/helm"
      ;;
  esac
  rm "$prefix/download"
}

fetched() {
  local program=$1 file=${1%[34]} package version prefix
  case $program in
    # The tests want a client that knows streaming lists, whatever the server.
    kubectl) package=kubernetes-client version=$pinned ;;
    kubelet | kube-proxy) package=kubernetes-node version=$kubernetes ;;
    kube-*) package=kubernetes-server version=$kubernetes ;;
    etcd) package=etcd version=$etcd ;;
    helm3) package=kubernetes-helm version=$helm3 ;;
    helm | helm4) package=kubernetes-helm version=$helm4 ;;
    *) die "no such program: $program" ;;
  esac
  prefix=$cache/$package-$version
  # Clusters start side by side, and none may see a program that is half fetched.
  mkdir -p "$cache"
  exec 9>"$cache/lock"
  flock 9
  if [[ ! -x $prefix/bin/$file ]]; then
    echo "Fetching $file $version into $cache" >&2
    from_conda "$prefix" "$package=$version" || from_release "$prefix" "$file" "$version"
  fi
  echo "$prefix/bin/$file"
}

[[ $(uname -s) == Linux ]] || die "the Kubernetes servers are built for Linux only"
dir=$1
shift
mkdir -p "$dir"
shopt -s inherit_errexit
for program in "$@"; do
  path=$(installed "$program") || path=$(fetched "$program")
  ln -sfn "$path" "$dir/$program"
done
