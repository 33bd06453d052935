{{- if .Values.serviceMonitor.enabled }}
{{- $component := list . "metrics" }}
# A Service of its own, since the coordinators' may be open to the world.
apiVersion: v1
kind: Service
metadata:
  {{- include "howdah.metadata" $component | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "howdah.release" . | nindent 4 }}
  ports:
    - {name: management, port: {{ .Values.ports.management }}, targetPort: management}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "howdah.metadata" $component | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "howdah.selector" $component | nindent 6 }}
  podTargetLabels: [app.kubernetes.io/component]
  endpoints:
    - port: management
      path: /actuator/prometheus
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
