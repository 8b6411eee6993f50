# Lets deploy/ use the chart's CRD in place of a copy.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [crd.yaml]
