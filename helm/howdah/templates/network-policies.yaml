{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $callers := dict "worker" (list "coordinator" "worker") "catalog" (list "coordinator") }}
{{- $ports := dict "coordinator" .Values.ports.api "worker" .Values.ports.grpc "catalog" .Values.ports.postgres }}
{{- range $component := include "howdah.components" . | splitList " " }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "howdah.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "howdah.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: {{ get $ports $component }}
        {{- if eq $component "coordinator" }}
        - port: {{ $.Values.ports.wire }}
        {{- end }}
      {{- if ne $component "coordinator" }}
      from:
        {{- range get $callers $component }}
        - podSelector:
            matchLabels:
              {{- include "howdah.selector" (list $ .) | nindent 14 }}
        {{- end }}
      {{- else if $policy.apiFrom }}
      from:
        - podSelector:
            matchLabels:
              {{- include "howdah.release" $ | nindent 14 }}
        {{- toYaml $policy.apiFrom | nindent 8 }}
      {{- end }}
    {{- if and $policy.metricsFrom (ne $component "catalog") }}
    - ports:
        - port: {{ $.Values.ports.management }}
      from:
        {{- toYaml $policy.metricsFrom | nindent 8 }}
    {{- end }}
{{- end }}
{{- end }}
