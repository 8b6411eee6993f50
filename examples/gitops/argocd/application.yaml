# Wave -1 is the namespace and the ExternalSecret, wave 0 the operator, and wave 1 the resources.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: external-dns-operator
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: external-dns-operator
  sources:
    # Your copy of this repository.
    - repoURL: https://git.example.com/platform/external-dns-operator.git
      targetRevision: main
      path: charts/external-dns-operator
      helm:
        valuesObject:
          image:
            repository: registry.example.com/external-dns-operator
          clusterName: production
          managedNamespaces: [team-a, team-b]
          # Argo CD renders offline, so list only namespaces that this chart owns.
          createNamespaces: [external-dns-operator]
          externalSecrets:
            - name: cloudflare
              spec:
                secretStoreRef: {kind: ClusterSecretStore, name: vault}
                data:
                  - secretKey: token
                    remoteRef: {key: dns/cloudflare, property: token}
                target:
                  name: cloudflare
                  template:
                    data:
                      apiToken: "{{ .token }}"
    - repoURL: https://git.example.com/platform/external-dns-operator.git
      targetRevision: main
      path: examples/gitops/resources
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [ServerSideApply=true]
    retry: {limit: 5}
