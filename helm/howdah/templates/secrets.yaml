{{- $name := include "howdah.name" . }}
{{- if not .Values.existingSecret }}
{{- $old := lookup "v1" "Secret" .Release.Namespace $name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels:
    {{- include "howdah.labels" (list . "secrets") | nindent 4 }}
  annotations:
    # The volumes outlive the release, and these passwords open them.
    helm.sh/resource-policy: keep
data:
  {{- range list "admin-token" "query-token" "cluster-secret" "user-password" "system-password" }}
  {{ . }}: {{ dig "data" . (randAlphaNum 40 | b64enc) $old | quote }}
  {{- end }}
{{- end }}
{{- if and .Values.tls.enabled (not .Values.tls.existingSecret) }}
{{- $certificates := include "howdah.certificates" . | fromJson }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "howdah.metadata" (list . "ca") | nindent 2 }}
  annotations:
    # Clients trust this authority. No pod mounts its key.
    helm.sh/resource-policy: keep
type: kubernetes.io/tls
data:
  tls.crt: {{ b64enc $certificates.caCert }}
  tls.key: {{ b64enc $certificates.caKey }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "howdah.metadata" (list . "tls") | nindent 2 }}
  annotations:
    howdah/names: {{ include "howdah.certificateNames" . | quote }}
type: kubernetes.io/tls
data:
  ca.crt: {{ b64enc $certificates.caCert }}
  tls.crt: {{ b64enc $certificates.cert }}
  tls.key: {{ b64enc $certificates.key }}
{{- end }}
