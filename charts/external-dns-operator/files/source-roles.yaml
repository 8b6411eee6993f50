# Made from src/resource/sources by `make generate`.
# What each ClusterRole external-dns-source-NAME covers, by API group. Unless given, its verbs are list and watch.
ambassador-host:
  reads: {getambassador.io: [hosts]}
ambassador-service:
  reads: {"": [services]}
  verbs: [get, list, watch]
contour-httpproxy:
  reads: {projectcontour.io: [httpproxies]}
crd:
  reads: {externaldns.k8s.io: [dnsendpoints]}
  updates: {externaldns.k8s.io: [dnsendpoints/status]}
events:
  reads: {events.k8s.io: [events]}
  verbs: [create]
f5-transportserver:
  reads: {cis.f5.com: [transportservers]}
f5-virtualserver:
  reads: {cis.f5.com: [virtualservers]}
gateway-grpcroute:
  reads: {gateway.networking.k8s.io: [grpcroutes]}
gateway-httproute:
  reads: {gateway.networking.k8s.io: [httproutes]}
gateway-tcproute:
  reads: {gateway.networking.k8s.io: [tcproutes]}
gateway-tlsroute:
  reads: {gateway.networking.k8s.io: [tlsroutes]}
gateway-udproute:
  reads: {gateway.networking.k8s.io: [udproutes]}
gateways:
  reads: {gateway.networking.k8s.io: [gateways]}
gloo-proxy:
  reads: {gateway.solo.io: [virtualservices, gateways], gloo.solo.io: [proxies]}
ingress:
  reads: {networking.k8s.io: [ingresses]}
istio-gateway:
  reads: {networking.istio.io: [gateways]}
istio-virtualservice:
  reads: {networking.istio.io: [virtualservices]}
kong-tcpingress:
  reads: {configuration.konghq.com: [tcpingresses]}
namespaces:
  clusterScoped: true
  reads: {"": [namespaces]}
nodes:
  clusterScoped: true
  reads: {"": [nodes]}
openshift-route:
  reads: {route.openshift.io: [routes]}
pod:
  reads: {"": [pods]}
service:
  reads: {"": [services]}
service-endpoints:
  reads: {"": [services, pods, endpoints]}
service-endpointslices:
  reads: {"": [services, pods], discovery.k8s.io: [endpointslices]}
skipper-routegroup:
  reads: {zalando.org: [routegroups]}
traefik-proxy:
  reads: {traefik.io: [ingressroutes, ingressroutetcps, ingressrouteudps]}
traefik-proxy-legacy:
  reads: {traefik.containo.us: [ingressroutes, ingressroutetcps, ingressrouteudps]}
