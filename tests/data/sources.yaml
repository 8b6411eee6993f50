# An object of every source, after the objects that it needs. NAMESPACE stands for the namespace that they are made in.
# `publishes` maps each LABEL of LABEL.NAMESPACE.example.com to its address, with hostnameAnnotation: Allow.
# Gloo needs --gloo-namespace=NAMESPACE, and Traefik both of its API groups.
- source: Service
  publishes: {service: 192.0.2.1}
  objects:
    - apiVersion: v1
      kind: Service
      metadata: {name: edge, annotations: {external-dns.alpha.kubernetes.io/hostname: service.NAMESPACE.example.com}}
      spec: {type: LoadBalancer, selector: {edge: NAMESPACE}, ports: [{port: 80}]}
      status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
- source: Ingress
  publishes: {ingress: 192.0.2.2}
  objects:
    - apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {rules: [{host: ingress.NAMESPACE.example.com}]}
      status: {loadBalancer: {ingress: [{ip: 192.0.2.2}]}}
- source: CRD
  publishes: {crd: 192.0.2.3}
  objects:
    - apiVersion: externaldns.k8s.io/v1alpha1
      kind: DNSEndpoint
      metadata: {name: web}
      spec: {endpoints: [{dnsName: crd.NAMESPACE.example.com, recordType: A, targets: [192.0.2.3]}]}
# A router has a name, so this is a CNAME.
- source: OpenShiftRoute
  publishes: {route: router.example.org.}
  objects:
    - apiVersion: route.openshift.io/v1
      kind: Route
      metadata: {name: web}
      spec: {host: route.NAMESPACE.example.com}
      status:
        ingress:
          - host: route.NAMESPACE.example.com
            routerName: default
            routerCanonicalHostname: router.example.org
            conditions: [{type: Admitted, status: "True"}]

- source: GatewayHTTPRoute
  publishes: {http: 192.0.2.4}
  objects:
    - apiVersion: gateway.networking.k8s.io/v1
      kind: Gateway
      metadata: {name: edge}
      spec:
        listeners:
          - {name: http, port: 80, protocol: HTTP, allowedRoutes: &same {namespaces: {from: Same}}}
          - {name: tls, port: 443, protocol: TLS, allowedRoutes: *same}
          - {name: tcp, port: 5432, protocol: TCP, allowedRoutes: *same}
          - {name: udp, port: 123, protocol: UDP, allowedRoutes: *same}
      status: {addresses: [{type: IPAddress, value: 192.0.2.4}]}
    - apiVersion: gateway.networking.k8s.io/v1
      kind: HTTPRoute
      metadata: {name: web}
      spec: {hostnames: [http.NAMESPACE.example.com], parentRefs: [{name: edge}]}
      status: &accepted
        parents:
          - parentRef: {name: edge}
            conditions: [{type: Accepted, status: "True", reason: Accepted, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]
- source: GatewayGRPCRoute
  publishes: {grpc: 192.0.2.4}
  objects:
    - apiVersion: gateway.networking.k8s.io/v1
      kind: GRPCRoute
      metadata: {name: web}
      spec: {hostnames: [grpc.NAMESPACE.example.com], parentRefs: [{name: edge}]}
      status: *accepted
- source: GatewayTLSRoute
  publishes: {tls: 192.0.2.4}
  objects:
    - apiVersion: gateway.networking.k8s.io/v1
      kind: TLSRoute
      metadata: {name: web}
      spec: {hostnames: [tls.NAMESPACE.example.com], parentRefs: [{name: edge}]}
      status: *accepted
- source: GatewayTCPRoute
  publishes: {tcp: 192.0.2.4}
  objects:
    - apiVersion: gateway.networking.k8s.io/v1alpha2
      kind: TCPRoute
      metadata: {name: web, annotations: {external-dns.alpha.kubernetes.io/hostname: tcp.NAMESPACE.example.com}}
      spec: {parentRefs: [{name: edge}]}
      status: *accepted
- source: GatewayUDPRoute
  publishes: {udp: 192.0.2.4}
  objects:
    - apiVersion: gateway.networking.k8s.io/v1alpha2
      kind: UDPRoute
      metadata: {name: web, annotations: {external-dns.alpha.kubernetes.io/hostname: udp.NAMESPACE.example.com}}
      spec: {parentRefs: [{name: edge}]}
      status: *accepted

# These four take the address of the Service above.
- source: IstioGateway
  publishes: {istio-gateway: 192.0.2.1}
  objects:
    - apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata: {name: web}
      spec: {selector: {edge: NAMESPACE}, servers: [{hosts: [istio-gateway.NAMESPACE.example.com]}]}
- source: IstioVirtualService
  publishes: {istio-service: 192.0.2.1}
  objects:
    - apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata: {name: any-host}
      spec: {selector: {edge: NAMESPACE}, servers: [{hosts: ["*"]}]}
    - apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata: {name: web}
      spec: {hosts: [istio-service.NAMESPACE.example.com], gateways: [any-host]}
- source: AmbassadorHost
  publishes: {ambassador: 192.0.2.1}
  objects:
    - apiVersion: getambassador.io/v3alpha1
      kind: Host
      metadata: {name: web, annotations: {external-dns.ambassador-service: NAMESPACE/edge}}
      spec: {hostname: ambassador.NAMESPACE.example.com}
- source: GlooProxy
  publishes: {gloo: 192.0.2.1}
  objects:
    - {apiVersion: gateway.solo.io/v1, kind: Gateway, metadata: {name: edge}}
    - {apiVersion: gateway.solo.io/v1, kind: VirtualService, metadata: {name: web}}
    - apiVersion: gloo.solo.io/v1
      kind: Proxy
      metadata: {name: edge}
      spec:
        listeners:
          - metadataStatic: {sources: [{resourceKind: "*v1.Gateway", resourceRef: {name: edge, namespace: NAMESPACE}}]}
            httpListener:
              virtualHosts:
                - domains: [gloo.NAMESPACE.example.com]
                  metadata: {sources: [{kind: "*v1.VirtualService", name: web, namespace: NAMESPACE}]}

- source: TraefikProxy
  publishes: {traefik: 192.0.2.5, traefik-tcp: 192.0.2.5, traefik-udp: 192.0.2.5, old: 192.0.2.5, old-tcp: 192.0.2.5, old-udp: 192.0.2.5}
  objects:
    - apiVersion: traefik.io/v1alpha1
      kind: IngressRoute
      metadata: &targeted {name: web, annotations: {external-dns.alpha.kubernetes.io/target: 192.0.2.5}}
      spec: {routes: [{match: "Host(`traefik.NAMESPACE.example.com`) && PathPrefix(`/`)"}]}
    - apiVersion: traefik.io/v1alpha1
      kind: IngressRouteTCP
      metadata: *targeted
      spec: {routes: [{match: "HostSNI(`traefik-tcp.NAMESPACE.example.com`)"}]}
    - apiVersion: traefik.io/v1alpha1
      kind: IngressRouteUDP
      metadata:
        name: web
        annotations:
          external-dns.alpha.kubernetes.io/target: 192.0.2.5
          external-dns.alpha.kubernetes.io/hostname: traefik-udp.NAMESPACE.example.com
    - apiVersion: traefik.containo.us/v1alpha1
      kind: IngressRoute
      metadata: *targeted
      spec: {routes: [{match: "Host(`old.NAMESPACE.example.com`)"}]}
    - apiVersion: traefik.containo.us/v1alpha1
      kind: IngressRouteTCP
      metadata: *targeted
      spec: {routes: [{match: "HostSNI(`old-tcp.NAMESPACE.example.com`)"}]}
    - apiVersion: traefik.containo.us/v1alpha1
      kind: IngressRouteUDP
      metadata:
        name: web
        annotations:
          external-dns.alpha.kubernetes.io/target: 192.0.2.5
          external-dns.alpha.kubernetes.io/hostname: old-udp.NAMESPACE.example.com
- source: ContourHTTPProxy
  publishes: {contour: 192.0.2.6}
  objects:
    - apiVersion: projectcontour.io/v1
      kind: HTTPProxy
      metadata: {name: web}
      spec: {virtualhost: {fqdn: contour.NAMESPACE.example.com}}
      status: {currentStatus: valid, loadBalancer: {ingress: [{ip: 192.0.2.6}]}}
- source: KongTCPIngress
  publishes: {kong: 192.0.2.7}
  objects:
    - apiVersion: configuration.konghq.com/v1beta1
      kind: TCPIngress
      metadata: {name: web}
      spec: {rules: [{host: kong.NAMESPACE.example.com, port: 443}]}
      status: {loadBalancer: {ingress: [{ip: 192.0.2.7}]}}
- source: SkipperRouteGroup
  publishes: {skipper: 192.0.2.8}
  objects:
    - apiVersion: zalando.org/v1
      kind: RouteGroup
      metadata: {name: web}
      spec: {hosts: [skipper.NAMESPACE.example.com]}
      status: {loadBalancer: {routeGroup: [{ip: 192.0.2.8}]}}
- source: F5VirtualServer
  publishes: {f5: 192.0.2.9, f5-alias: 192.0.2.9}
  objects:
    - apiVersion: cis.f5.com/v1
      kind: VirtualServer
      metadata: {name: web}
      spec: {host: f5.NAMESPACE.example.com, hostAliases: [f5-alias.NAMESPACE.example.com]}
      status: {vsAddress: 192.0.2.9}
- source: F5TransportServer
  publishes: {f5-transport: 192.0.2.10}
  objects:
    - apiVersion: cis.f5.com/v1
      kind: TransportServer
      metadata: {name: web}
      spec: {host: f5-transport.NAMESPACE.example.com}
      status: {vsAddress: 192.0.2.10}

# No kubelet stands behind this Node, so the Pod on it never runs.
- source: Node
  publishes: {node: 192.0.2.11}
  objects:
    - apiVersion: v1
      kind: Node
      metadata: {name: node.NAMESPACE.example.com}
      status: {addresses: [{type: ExternalIP, address: 192.0.2.11}]}
- source: Pod
  publishes: {pod: 192.0.2.11}
  objects:
    - apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {external-dns.alpha.kubernetes.io/hostname: pod.NAMESPACE.example.com}}
      spec: {nodeName: node.NAMESPACE.example.com, terminationGracePeriodSeconds: 0, containers: [{name: web, image: localhost/none}]}
