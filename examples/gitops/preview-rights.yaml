# The least that `plan -f` needs, for the ServiceAccount dns-preview.
apiVersion: v1
kind: ServiceAccount
metadata: {name: dns-preview, namespace: external-dns-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: dns-preview}
rules:
  - {apiGroups: [externaldns.olm.openshift.io], resources: [externaldnses], verbs: [get, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: dns-preview}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: dns-preview}
subjects: [{kind: ServiceAccount, name: dns-preview, namespace: external-dns-operator}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: dns-preview, namespace: external-dns-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: external-dns-viewer}
subjects: [{kind: ServiceAccount, name: dns-preview, namespace: external-dns-operator}]
---
# RBAC cannot tell a preview from an edit. This policy does, from Kubernetes 1.30 on.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: dns-preview}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [externaldns.olm.openshift.io]
        apiVersions: ["*"]
        resources: [externaldnses]
        operations: [CREATE, UPDATE, DELETE]
  matchConditions:
    - name: previewer
      expression: request.userInfo.username == 'system:serviceaccount:external-dns-operator:dns-preview'
  validations:
    - message: this account may only preview
      expression: >-
        request.dryRun || [object, oldObject].all(one, one == null
        || (one.metadata.name.startsWith('plan-') && has(one.spec.dryRun) && one.spec.dryRun))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: dns-preview}
spec: {policyName: dns-preview, validationActions: [Deny]}
