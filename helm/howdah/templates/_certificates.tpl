{{/* The wildcard covers workers yet to be added. A worker reaches its PostgreSQL as localhost. */}}
{{- define "howdah.certificateNames" -}}
{{- $name := include "howdah.name" . -}}
{{- $service := printf "%s.%s" $name .Release.Namespace -}}
{{- concat (list
      $name $service (printf "%s.svc" $service) (printf "%s.svc.%s" $service .Values.tls.clusterDomain)
      (printf "*.%s-worker.%s.svc" $name .Release.Namespace)
      (printf "%s-catalog.%s.svc" $name .Release.Namespace)
      "localhost") .Values.tls.extraNames | join "," -}}
{{- end }}

{{/*
The authority and the certificate, as JSON. Each is taken from the cluster if it is there, and the certificate only if
its names and its authority still hold. They are made once a run, so that every template sees the same.
*/}}
{{- define "howdah.certificates" -}}
{{- if not (hasKey .Values "certificates") -}}
  {{- $name := include "howdah.name" . -}}
  {{- $names := include "howdah.certificateNames" . -}}
  {{- $ca := dict -}}
  {{- with (lookup "v1" "Secret" .Release.Namespace (printf "%s-ca" $name)).data -}}
    {{- $ca = buildCustomCert (get . "tls.crt") (get . "tls.key") -}}
  {{- else -}}
    {{- $ca = genCA (printf "%s authority" $name) 3650 -}}
  {{- end -}}
  {{- $old := lookup "v1" "Secret" .Release.Namespace (printf "%s-tls" $name) -}}
  {{- $leaf := dict -}}
  {{- if and (eq $names (dig "metadata" "annotations" "howdah/names" "" $old)) (eq (b64enc $ca.Cert) (dig "data" "ca.crt" "" $old)) -}}
    {{- $leaf = buildCustomCert (get $old.data "tls.crt") (get $old.data "tls.key") -}}
  {{- else -}}
    {{- $leaf = genSignedCert $name nil (splitList "," $names | toJson | fromJsonArray) 3650 $ca -}}
  {{- end -}}
  {{- $_ := set .Values "certificates" (dict "caCert" $ca.Cert "caKey" $ca.Key "cert" $leaf.Cert "key" $leaf.Key) -}}
{{- end -}}
{{- toJson .Values.certificates -}}
{{- end }}
