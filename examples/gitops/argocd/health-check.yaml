# kubectl --namespace argocd patch configmap argocd-cm --patch-file health-check.yaml
data:
  resource.customizations.health.externaldns.olm.openshift.io_ExternalDNS: |
    local waiting = {
      Progressing = true, AwaitingFirstSync = true, SecretNotFound = true, TrustedCANotFound = true,
      SourceAPINotServed = true, NoNamespaces = true, PreviousOperandRunning = true, ViewNotReady = true,
      ServiceAccountNotFound = true,
    }
    if obj.status ~= nil and obj.status.observedGeneration == obj.metadata.generation then
      for _, condition in ipairs(obj.status.conditions or {}) do
        if condition.type == "Ready" then
          local status = "Degraded"
          if condition.reason == "Suspended" then
            status = "Suspended"
          elseif condition.status == "True" then
            status = "Healthy"
          elseif waiting[condition.reason] then
            status = "Progressing"
          end
          return {status = status, message = condition.message}
        end
      end
    end
    return {status = "Progressing", message = "waiting for the operator"}
