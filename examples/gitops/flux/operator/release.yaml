apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: external-dns-operator
  namespace: flux-system
spec:
  interval: 30m
  releaseName: external-dns-operator
  targetNamespace: external-dns-operator
  install: {createNamespace: true}
  driftDetection: {mode: enabled}
  chart:
    spec:
      chart: charts/external-dns-operator
      sourceRef: {kind: GitRepository, name: external-dns-operator}
  values:
    image:
      repository: registry.example.com/external-dns-operator
    clusterName: production
    managedNamespaces: [team-a, team-b]
    # Flux runs Helm against the cluster, so those that exist are left as they are.
    createNamespaces: [team-a, team-b]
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
