# Made from the chart by `make generate`.
---
apiVersion: v1
kind: Namespace
metadata:
  name: "external-dns-operator"
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: external-dns-operator
  namespace: "external-dns-operator"
  labels:
    app.kubernetes.io/instance: external-dns-operator
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/version: 0.1.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: external-dns-operator
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: external-dns-operator
  namespace: "external-dns-operator"
  labels:
    app.kubernetes.io/instance: external-dns-operator
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/version: 0.1.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-operator
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [externaldns.olm.openshift.io], resources: [externaldnses], verbs: [list, watch, delete]}
  - {apiGroups: [externaldns.olm.openshift.io], resources: [externaldnses/status], verbs: [patch]}
  - {apiGroups: [externaldns.olm.openshift.io], resources: [externaldnses/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [externaldnses.externaldns.olm.openshift.io]
    verbs: [get]
  - {apiGroups: [config.openshift.io], resources: [infrastructures], resourceNames: [cluster], verbs: [list, watch]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [external-dns-operator]
    verbs: [get, list, watch, patch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, rolebindings]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [bind]
    resourceNames:
      - external-dns-source-namespaces
      - external-dns-source-nodes
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [bind]
    resourceNames:
      - external-dns-source-ambassador-host
      - external-dns-source-ambassador-service
      - external-dns-source-contour-httpproxy
      - external-dns-source-crd
      - external-dns-source-events
      - external-dns-source-f5-transportserver
      - external-dns-source-f5-virtualserver
      - external-dns-source-gateway-grpcroute
      - external-dns-source-gateway-httproute
      - external-dns-source-gateway-tcproute
      - external-dns-source-gateway-tlsroute
      - external-dns-source-gateway-udproute
      - external-dns-source-gateways
      - external-dns-source-gloo-proxy
      - external-dns-source-ingress
      - external-dns-source-istio-gateway
      - external-dns-source-istio-virtualservice
      - external-dns-source-kong-tcpingress
      - external-dns-source-openshift-route
      - external-dns-source-pod
      - external-dns-source-service
      - external-dns-source-service-endpoints
      - external-dns-source-service-endpointslices
      - external-dns-source-skipper-routegroup
      - external-dns-source-traefik-proxy
      - external-dns-source-traefik-proxy-legacy
  - {apiGroups: [externaldns.olm.openshift.io], resources: [dnsreports], verbs: [list, deletecollection]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-viewer
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [externaldns.olm.openshift.io], resources: [externaldnses], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-report-viewer
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [externaldns.olm.openshift.io], resources: [dnsreports], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-ambassador-host
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["getambassador.io"], resources: ["hosts"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-ambassador-service
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: [""], resources: ["services"], verbs: ["get","list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-contour-httpproxy
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["projectcontour.io"], resources: ["httpproxies"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-crd
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["externaldns.k8s.io"], resources: ["dnsendpoints"], verbs: ["list","watch"]}
  - {apiGroups: ["externaldns.k8s.io"], resources: ["dnsendpoints/status"], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-events
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["events.k8s.io"], resources: ["events"], verbs: ["create"]}
  - {apiGroups: [externaldns.olm.openshift.io], resources: [dnsreports], verbs: [list, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-f5-transportserver
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["cis.f5.com"], resources: ["transportservers"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-f5-virtualserver
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["cis.f5.com"], resources: ["virtualservers"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-gateway-grpcroute
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["gateway.networking.k8s.io"], resources: ["grpcroutes"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-gateway-httproute
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["gateway.networking.k8s.io"], resources: ["httproutes"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-gateway-tcproute
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["gateway.networking.k8s.io"], resources: ["tcproutes"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-gateway-tlsroute
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["gateway.networking.k8s.io"], resources: ["tlsroutes"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-gateway-udproute
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["gateway.networking.k8s.io"], resources: ["udproutes"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-gateways
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["gateway.networking.k8s.io"], resources: ["gateways"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-gloo-proxy
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["gateway.solo.io"], resources: ["virtualservices","gateways"], verbs: ["list","watch"]}
  - {apiGroups: ["gloo.solo.io"], resources: ["proxies"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-ingress
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["networking.k8s.io"], resources: ["ingresses"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-istio-gateway
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["networking.istio.io"], resources: ["gateways"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-istio-virtualservice
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["networking.istio.io"], resources: ["virtualservices"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-kong-tcpingress
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["configuration.konghq.com"], resources: ["tcpingresses"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-namespaces
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: [""], resources: ["namespaces"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-nodes
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: [""], resources: ["nodes"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-openshift-route
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["route.openshift.io"], resources: ["routes"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-pod
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: [""], resources: ["pods"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-service
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: [""], resources: ["services"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-service-endpoints
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: [""], resources: ["services","pods","endpoints"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-service-endpointslices
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: [""], resources: ["services","pods"], verbs: ["list","watch"]}
  - {apiGroups: ["discovery.k8s.io"], resources: ["endpointslices"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-skipper-routegroup
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["zalando.org"], resources: ["routegroups"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-traefik-proxy
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["traefik.io"], resources: ["ingressroutes","ingressroutetcps","ingressrouteudps"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-traefik-proxy-legacy
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
rules:
  - {apiGroups: ["traefik.containo.us"], resources: ["ingressroutes","ingressroutetcps","ingressrouteudps"], verbs: ["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: external-dns-operator
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: external-dns-operator}
subjects:
  - {kind: ServiceAccount, name: external-dns-operator, namespace: "external-dns-operator"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: external-dns-operator-operands
  namespace: "external-dns-operator"
  labels:
    app.kubernetes.io/instance: external-dns-operator
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/version: 0.1.0
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [external-secrets.io], resources: [externalsecrets], verbs: [list, watch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [external-dns-operator], verbs: [get, update]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [external-dns-operator-ca], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: external-dns-operator-events
  namespace: default
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: external-dns-viewer
  namespace: "external-dns-operator"
  labels:
    app.kubernetes.io/instance: external-dns-operator
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/version: 0.1.0
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: external-dns-operator-operands
  namespace: "external-dns-operator"
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: external-dns-operator-operands}
subjects:
  - {kind: ServiceAccount, name: external-dns-operator, namespace: "external-dns-operator"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: external-dns-operator-events
  namespace: "default"
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: external-dns-operator-events}
subjects:
  - {kind: ServiceAccount, name: external-dns-operator, namespace: "external-dns-operator"}
---
apiVersion: v1
kind: Service
metadata:
  name: external-dns-operator
  namespace: "external-dns-operator"
  labels:
    app.kubernetes.io/instance: external-dns-operator
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/version: 0.1.0
spec:
  selector:
    app.kubernetes.io/name: external-dns-operator
  ports:
    - {name: webhook, port: 443, targetPort: webhook, protocol: TCP}
    - {name: metrics, port: 8080, targetPort: metrics, protocol: TCP}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: external-dns-operator
  namespace: "external-dns-operator"
  labels:
    app.kubernetes.io/instance: external-dns-operator
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 2
  minReadySeconds: 3
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: external-dns-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: external-dns-operator
        app.kubernetes.io/name: external-dns-operator
        app.kubernetes.io/version: 0.1.0
      annotations:
        view-image: external-dns-operator:0.1.0
    spec:
      serviceAccountName: external-dns-operator
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: external-dns-operator
      containers:
        - name: operator
          image: "external-dns-operator:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - --leader-elect
            - --operator-namespace=external-dns-operator
            - --webhook-bind-address=:9443
            - --metrics-bind-address=:8080
            - --health-probe-bind-addr=:9440
            - --log-level=info
            - --log-format=text
            - --view-image=$(VIEW_IMAGE)
            - --reserved-secrets=external-dns-operator-tls,external-dns-operator-issuer
          env:
            - name: VIEW_IMAGE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['view-image']
          ports:
            - {name: webhook, containerPort: 9443, protocol: TCP}
            - {name: metrics, containerPort: 8080, protocol: TCP}
            - {name: probes, containerPort: 9440, protocol: TCP}
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            periodSeconds: 20
            timeoutSeconds: 5
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 32Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: external-dns-operator
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
webhooks:
  - name: mutate.externaldns.olm.openshift.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    timeoutSeconds: 10
    clientConfig:
      service: {name: external-dns-operator, namespace: "external-dns-operator", path: /mutate-externaldns-olm-openshift-io-v1beta1-externaldns, port: 443}
    rules:
      - apiGroups: [externaldns.olm.openshift.io]
        apiVersions: [v1beta1]
        resources: [externaldnses]
        operations: [CREATE, UPDATE]
        scope: Cluster
    matchConditions:
      - name: spec-changes
        expression: >-
          request.operation == 'CREATE' || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
          || [has(object.metadata.annotations) ? object.metadata.annotations : {}].exists(now,
          [has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}].exists(before,
          ['confirm', 'undo', 'order', 'given-by'].map(name, 'externaldns.olm.openshift.io/' + name).exists(key,
          key in now ? (!(key in before) || now[key] != before[key]) && (!key.endsWith('confirm') || now[key].contains('plan'))
          : key in before && key.endsWith('given-by'))))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: external-dns-operator
  labels:
    app.kubernetes.io/name: external-dns-operator
    app.kubernetes.io/instance: "external-dns-operator"
    app.kubernetes.io/version: "0.1.0"
webhooks:
  - name: validate.externaldns.olm.openshift.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    timeoutSeconds: 10
    clientConfig:
      service: {name: external-dns-operator, namespace: "external-dns-operator", path: /validate-externaldns-olm-openshift-io-v1beta1-externaldns, port: 443}
    rules:
      - apiGroups: [externaldns.olm.openshift.io]
        apiVersions: [v1beta1]
        resources: [externaldnses]
        operations: [CREATE, UPDATE]
        scope: Cluster
    matchConditions:
      - name: spec-changes
        expression: >-
          request.operation == 'CREATE' || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
