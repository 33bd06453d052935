{{- if .Values.alerts.enabled }}
{{- if not .Values.serviceMonitor.enabled }}
{{- fail "alerts.enabled needs serviceMonitor.enabled, whose job the alerts watch" }}
{{- end }}
{{- $release := printf "namespace=%q, job=\"%s-metrics\"" .Release.Namespace (include "howdah.name" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "howdah.metadata" (list . "alerts") | nindent 2 }}
    {{- with .Values.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace "RELEASE" $release | fromYaml | toYaml | nindent 2 }}
{{- end }}
