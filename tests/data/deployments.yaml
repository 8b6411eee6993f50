# Three installations, in the shapes that charts and kubectl give them.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: external-dns
  namespace: dns
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/dns"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: external-dns
  namespace: dns
  annotations: {deployment.kubernetes.io/revision: "3"}
  creationTimestamp: "2024-05-01T10:00:00Z"
spec:
  replicas: 1
  selector: {matchLabels: {app: external-dns}}
  template:
    metadata:
      creationTimestamp: null
      labels: {app: external-dns, team: platform}
      annotations: {kubectl.kubernetes.io/restartedAt: "2024-06-01T10:00:00Z"}
    spec:
      serviceAccountName: external-dns
      dnsPolicy: ClusterFirst
      schedulerName: default-scheduler
      priorityClassName: system-cluster-critical
      nodeSelector: {pool: system}
      tolerations: [{key: CriticalAddonsOnly, operator: Exists}]
      securityContext: {fsGroup: 65534}
      containers:
        - name: external-dns
          image: registry.k8s.io/external-dns/external-dns:v0.19.0
          args: [--source=service, --source=ingress, --provider=aws, --aws-zone-type=public, --domain-filter=example.com,
                 --txt-owner-id=prod, --log-format=json, --events]
          env: [{name: AWS_DEFAULT_REGION, value: eu-west-1}]
          resources: {requests: {cpu: 0.1, memory: 64Mi}, limits: {cpu: 1}}
status: {availableReplicas: 1, conditions: [{type: Available, status: "True"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: staging-external-dns, namespace: staging}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: external-dns}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: external-dns, helm.sh/chart: external-dns-8.3.9}
      annotations: {checksum/secret: 0a1b}
    spec:
      containers:
        - name: external-dns
          image: docker.io/bitnami/external-dns:0.15.0-debian-12-r4
          args: ["--metrics-address=:7979", --log-level=info, --log-format=text, --policy=upsert-only, --provider=aws,
                 --registry=txt, --interval=1m, --source=ingress, --aws-api-retries=3, --aws-zone-type=,
                 --aws-batch-change-size=1000, --zone-id-filter=Z1, --zone-id-filter=Z2]
          env:
            - {name: AWS_DEFAULT_REGION, value: us-east-1}
            - {name: AWS_SHARED_CREDENTIALS_FILE, value: /.aws/credentials}
          envFrom: null
          resources: {}
          volumeMounts:
            - {name: empty-dir, mountPath: /tmp, subPath: tmp-dir}
            - {name: aws-credentials, mountPath: /.aws, readOnly: true}
      volumes:
        - {name: empty-dir, emptyDir: {}}
        - {name: aws-credentials, secret: {secretName: staging-external-dns}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: external-dns-router, namespace: network}
spec:
  selector: {matchLabels: {app: router}}
  template:
    metadata: {labels: {app: router}}
    spec:
      containers:
        - name: external-dns
          image: registry.k8s.io/external-dns/external-dns:v0.22.0
          args: [--source=gateway-httproute, --policy=sync, --provider=webhook, --txt-prefix=k8s., --txt-owner-id=home]
        - name: webhook
          image: registry.example.com/router-webhook:v1
          args: [--site=home, --password, hunter2]
          env:
            - {name: ROUTER_HOST, value: "https://192.0.2.1"}
            - {name: ROUTER_API_KEY, valueFrom: {secretKeyRef: {name: router, key: key}}}
          ports: [{name: health, containerPort: 8080}]
          livenessProbe: {httpGet: {path: /healthz, port: health}, timeoutSeconds: 5}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop, namespace: dns}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}, annotations: {external-dns.alpha.kubernetes.io/hostname: shop.example.com}}
    spec: {containers: [{name: shop, image: shop}]}
