# Made from src/resource/sources by `make generate`.
# What each ClusterRole external-dns-source-NAME may list and watch, by API group.
crd:
  reads: {externaldns.k8s.io: [dnsendpoints]}
  updates: {externaldns.k8s.io: [dnsendpoints/status]}
gateway-grpcroute:
  reads: {gateway.networking.k8s.io: [grpcroutes]}
gateway-httproute:
  reads: {gateway.networking.k8s.io: [httproutes]}
gateways:
  reads: {gateway.networking.k8s.io: [gateways]}
ingress:
  reads: {networking.k8s.io: [ingresses]}
namespaces:
  clusterScoped: true
  reads: {"": [namespaces]}
nodes:
  clusterScoped: true
  reads: {"": [nodes]}
openshift-route:
  reads: {route.openshift.io: [routes]}
service:
  reads: {"": [services]}
service-endpoints:
  reads: {"": [services, pods, endpoints]}
service-endpointslices:
  reads: {"": [services, pods], discovery.k8s.io: [endpointslices]}
