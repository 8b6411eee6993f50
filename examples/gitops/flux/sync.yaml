# The operator first, then the resources. Flux reads their conditions without a custom health check.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: external-dns-operator
  namespace: flux-system
spec:
  interval: 5m
  # Your copy of this repository.
  url: https://git.example.com/platform/external-dns-operator.git
  ref: {branch: main}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: external-dns-operator
  namespace: flux-system
spec:
  interval: 30m
  sourceRef: {kind: GitRepository, name: external-dns-operator}
  path: examples/gitops/flux/operator
  prune: true
  wait: true
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: external-dns-resources
  namespace: flux-system
spec:
  dependsOn:
    - name: external-dns-operator
  interval: 30m
  sourceRef: {kind: GitRepository, name: external-dns-operator}
  path: examples/gitops/resources
  prune: true
  wait: true
