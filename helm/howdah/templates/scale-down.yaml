{{- /* Only an upgrade that lowers the count has this hook, so any other works while the coordinators are down. */}}
{{- $workers := printf "%s-worker" (include "howdah.name" .) }}
{{- $running := lookup "apps/v1" "StatefulSet" .Release.Namespace $workers | dig "spec" "replicas" 0 | int }}
{{- $wanted := int .Values.worker.replicas }}
{{- if lt $wanted $running }}
apiVersion: v1
kind: Pod
metadata:
  {{- /* Helm's error names this pod, so the name says what to do. */}}
  {{- include "howdah.metadata" (list . "drain-workers-first") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  {{- include "howdah.clientPod" . | nindent 2 }}
  containers:
    - name: retire
      {{- include "howdah.clientContainer" . | nindent 6 }}
      args:
        - workers
        - retire
        {{- range untilStep $wanted $running 1 }}
        - {{ $workers }}-{{ . }}
        {{- end }}
{{- end }}
