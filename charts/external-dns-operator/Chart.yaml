apiVersion: v2
name: external-dns-operator
description: Runs external-dns on Kubernetes and OpenShift, and refuses what would crash it or lose records
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [dns, external-dns, operator]
annotations:
  artifacthub.io/license: Apache-2.0
