# Lets deploy/ use the chart's CRDs in place of copies.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [crd.yaml, report-crd.yaml]
