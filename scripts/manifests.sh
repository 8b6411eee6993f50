#!/usr/bin/env bash
# Prints deploy/operator.yaml, which is the chart with its defaults. Needs helm.
set -euo pipefail
cd "$(dirname "$0")/.."
name=external-dns-operator
version=$(sed -n 's/^appVersion: //p' charts/$name/Chart.yaml)

echo "# Made from the chart by \`make generate\`."
helm template $name charts/$name --namespace $name --values - <<END | sed '/^ *#/d; /^ *$/d; /managed-by: Helm$/d'
crds: {enabled: false}
createNamespaces: [$name]
# kustomize cannot set an image inside an argument. See deploy/view-image.yaml.
podAnnotations: {view-image: "$name:$version"}
viewImage: \$(VIEW_IMAGE)
env:
  - {name: VIEW_IMAGE, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['view-image']"}}}
END
