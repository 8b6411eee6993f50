# What each ClusterRole external-dns-source-NAME may list and watch, by API group.
service:
  reads: {"": [services]}
service-endpoints:
  reads: {"": [services, pods, endpoints]}
service-endpointslices:
  reads: {"": [services, pods], discovery.k8s.io: [endpointslices]}
openshift-route:
  reads: {route.openshift.io: [routes]}
ingress:
  reads: {networking.k8s.io: [ingresses]}
crd:
  reads: {externaldns.k8s.io: [dnsendpoints]}
  updates: {externaldns.k8s.io: [dnsendpoints/status]}
gateway-httproute:
  reads: {gateway.networking.k8s.io: [httproutes]}
gateway-grpcroute:
  reads: {gateway.networking.k8s.io: [grpcroutes]}
gateways:
  reads: {gateway.networking.k8s.io: [gateways]}
nodes:
  clusterScoped: true
  reads: {"": [nodes]}
namespaces:
  clusterScoped: true
  reads: {"": [namespaces]}
