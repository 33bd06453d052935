{{- range $component := include "howdah.components" . | splitList " " }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "howdah.metadata" (list $ $component) | nindent 2 }}
spec:
  maxUnavailable: {{ (get $.Values $component).maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "howdah.selector" (list $ $component) | nindent 6 }}
{{- end }}
