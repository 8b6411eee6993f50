# The chart's default installation as plain manifests: kubectl apply --server-side -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../charts/external-dns-operator/files
  - operator.yaml
configurations: [view-image.yaml]
