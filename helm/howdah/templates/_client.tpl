{{/* A container that runs the howdah command as the administrator, less its name and its arguments. */}}
{{- define "howdah.clientContainer" -}}
{{ include "howdah.image" (list . "cli") }}
{{ include "howdah.container" . }}
env:
  - name: POD_NAMESPACE
    valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
  - name: HOWDAH_URL
    value: {{ include "howdah.url" . }}
  - name: HOWDAH_TOKEN
    valueFrom:
      secretKeyRef: {name: {{ include "howdah.secretName" . }}, key: admin-token}
  {{- if .Values.tls.enabled }}
  - name: HOWDAH_CA_FILE
    value: /etc/howdah/ca/ca.crt
volumeMounts:
  - {name: ca, mountPath: /etc/howdah/ca, readOnly: true}
  {{- end }}
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 256Mi}
{{- end }}

{{/* The spec of a pod of such containers, less the containers. It runs where a coordinator may. */}}
{{- define "howdah.clientPod" -}}
restartPolicy: Never
{{ include "howdah.pod" . }}
{{- with pick .Values.coordinator "nodeSelector" "tolerations" }}
{{ toYaml . }}
{{- end }}
{{- if .Values.tls.enabled }}
volumes:
  - name: ca
    secret:
      secretName: {{ include "howdah.tlsSecretName" . }}
      items:
        - {key: ca.crt, path: ca.crt}
{{- end }}
{{- end }}
