# What the resources in stored.jsonl publish. Each Ingress is named after its resource.
{apiVersion: v1, kind: Namespace, metadata: {name: release-a}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: release-b, labels: {release: selected}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: unscoped
  namespace: release-a
  labels: {publisher: unscoped}
  annotations: {external-dns.alpha.kubernetes.io/target: 192.0.2.1}
spec: {rules: [{host: unscoped.example.com}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: alpha
  namespace: release-a
  labels: {publisher: alpha}
  annotations: {external-dns.alpha.kubernetes.io/target: 192.0.2.2}
spec: {rules: [{host: alpha.example.com}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: listed
  namespace: release-b
  labels: {publisher: listed}
  annotations: {external-dns.alpha.kubernetes.io/target: 192.0.2.3}
spec: {rules: [{host: listed.example.com}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: selected
  namespace: release-b
  labels: {publisher: selected}
  annotations: {external-dns.alpha.kubernetes.io/target: 192.0.2.4}
spec: {rules: [{host: selected.example.com}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: all-selected
  namespace: release-a
  labels: {publisher: all-selected}
  annotations: {external-dns.alpha.kubernetes.io/target: 192.0.2.5}
spec: {rules: [{host: all-selected.example.com}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: suspended
  namespace: release-a
  labels: {publisher: suspended}
  annotations: {external-dns.alpha.kubernetes.io/target: 192.0.2.6}
spec: {rules: [{host: suspended.example.com}]}
