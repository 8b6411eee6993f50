#!/usr/bin/env bash
# Turns the chart into an OLM bundle in a new folder, with the Dockerfile of its image. Needs helm.
#
#   bundle.sh IMAGE_REPOSITORY FOLDER [HELM_FLAG...]
set -euo pipefail
(($# >= 2)) || { sed -n '2,4s/^# \?//p' "$0" && exit 2; }
repository=$1 folder=$2 root=$(dirname "$(realpath "$0")")/..
name=external-dns-operator
chart=$root/charts/$name olm=$root/packaging/olm

rendered=$(helm template $name "$chart" --namespace $name --values "$olm/files/operator-values.yaml" \
  --set-string "image.repository=$repository" "${@:3}")
manifests=$(helm template "$olm" --set-file rendered=/dev/stdin --set-file "chart=$chart/Chart.yaml" \
  --set-file "example=$root/examples/gitops/resources/public.yaml" <<<"$rendered")

mkdir "$folder" "$folder"/{manifests,metadata}
cd "$folder"
awk '/^# File: / {file = "manifests/" $3; next} /^(---$|# Source: )/ {next} file {print >file}' <<<"$manifests"
cp "$olm/files/annotations.yaml" metadata/
{
  echo "FROM scratch"
  sed -n 's/^  \(.*\): /LABEL \1=/p' metadata/annotations.yaml
  printf 'COPY %s /%s/\n' manifests manifests metadata metadata
} >Dockerfile
