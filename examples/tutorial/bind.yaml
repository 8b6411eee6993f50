# A DNS server to play with, for docs/tutorial.md. Its key is public, and its records go with its pod.
apiVersion: v1
kind: Secret
metadata:
  name: tutorial-tsig
  namespace: external-dns-operator
stringData:
  tsigSecret: dGhlLXR1dG9yaWFscy1rZXktaXMtbm8tc2VjcmV0IQ==
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bind
data:
  named.conf: |
    options {
      directory "/data"; listen-on port 5353 { any; }; listen-on-v6 { none; };
      recursion no; notify no; dnssec-validation no; pid-file none; session-keyfile none;
    };
    controls { };
    key "tutorial" { algorithm hmac-sha256; secret "dGhlLXR1dG9yaWFscy1rZXktaXMtbm8tc2VjcmV0IQ=="; };
    zone "example.com" {
      type primary; file "/config/zone"; journal "/data/journal";
      allow-transfer { key tutorial; }; allow-update { key tutorial; };
    };
  zone: |
    @  60 SOA ns hostmaster 1 60 60 60 60
    @  60 NS  ns
    ns 60 A   127.0.0.1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bind
spec:
  selector:
    matchLabels: {app: bind}
  template:
    metadata:
      labels: {app: bind}
    spec:
      containers:
        - name: bind
          image: docker.io/internetsystemsconsortium/bind9:9.18
          command: [/usr/sbin/named, -g, -c, /config/named.conf]
          securityContext: {runAsUser: 53}
          readinessProbe: {tcpSocket: {port: 5353}, periodSeconds: 1}
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: data, mountPath: /data}
      volumes:
        - {name: config, configMap: {name: bind}}
        - {name: data, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: bind
spec:
  selector: {app: bind}
  ports:
    - {port: 53, targetPort: 5353, protocol: TCP}
