#!/usr/bin/env bash
# Installs the last commit as users do, from a git URL and from its packages. With each binary and the packaged chart,
# it then publishes records, holds a deletion, approves it and undoes it. Needs what the tests' operand tier needs.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD name=external-dns-operator work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
version=$(sed -n 's/^appVersion: //p' charts/$name/Chart.yaml)
# Debug builds in the checkout's build folder, so that the dependencies are compiled once.
CARGO_TARGET_DIR=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR

cd "$work"
cargo install --debug --locked --git "file://$root" --rev "$(git -C "$root" rev-parse HEAD)" --root from-git $name

git clone --quiet "$root" clone
(cd clone && cargo package --locked --no-verify --exclude-lockfile)
for crate in $name $name-certs $name-webhook; do
  tar -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate"
done
"$root/scripts/tools.sh" tools helm
tools/helm package clone/charts/$name
# The two small crates are in no registry, so their packages stand in.
cp clone/Cargo.lock "$name-$version"
rm -rf clone
cargo install --debug --locked --path "$name-$version" --root from-package \
  --config "patch.crates-io.$name-certs.path='$work/$name-certs-$version'" \
  --config "patch.crates-io.$name-webhook.path='$work/$name-webhook-$version'"

cd "$root"
for source in from-git from-package; do
  OPERATOR=$work/$source/bin/$name CHART=$work/$name-$version.tgz REQUIRE_TIERS=operand \
    cargo test --locked --test cluster -- a_hold_is_read_approved_and_undone | tee "$work/log"
  grep --quiet ' 1 passed' "$work/log"
done
