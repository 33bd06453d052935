{{/* A bundled server's container. Takes (list $ component parameters). */}}
{{- define "howdah.postgresContainer" -}}
{{- $ := first . -}}
{{- $values := (get $.Values (index . 1)).postgres -}}
{{- $parameters := dict
      "hba_file" "/etc/howdah/postgres/pg_hba.conf"
      "unix_socket_directories" "/var/run/postgresql"
      "max_locks_per_transaction" 256 -}}
{{- if $.Values.tls.enabled -}}
  {{- $_ := set $parameters "ssl" "on" -}}
  {{- $_ := set $parameters "ssl_cert_file" "/etc/howdah/tls/tls.crt" -}}
  {{- $_ := set $parameters "ssl_key_file" "/etc/howdah/tls/tls.key" -}}
{{- end -}}
name: postgres
image: {{ $.Values.images.postgres | quote }}
{{ include "howdah.container" $ }}
command: [bash, /etc/howdah/postgres/run-postgres.sh]
args:
  {{- range $name, $value := mergeOverwrite $parameters (last .) $values.parameters }}
  - {{ printf "--%s=%s" $name (include "howdah.text" $value) | quote }}
  {{- end }}
env:
  - {name: PGDATA, value: /var/lib/postgresql/pgdata}
  - {name: PGHOST, value: /var/run/postgresql}
  - {name: PGPORT, value: "{{ $.Values.ports.postgres }}"}
  - {name: PGUSER, value: postgres}
  - {name: PGDATABASE, value: howdah}
  - {name: PASSWORDS, value: /etc/howdah/passwords}
{{- /* Recovery from a crash may be long, and must not be cut short. A server that is only slow is never killed. */}}
startupProbe:
  exec: {command: [pg_isready]}
  periodSeconds: 2
  timeoutSeconds: 5
  failureThreshold: 43200
readinessProbe:
  exec: {command: [pg_isready]}
  timeoutSeconds: 5
resources:
  {{- toYaml $values.resources | nindent 2 }}
volumeMounts:
  - {name: data, mountPath: /var/lib/postgresql}
  - {name: socket, mountPath: /var/run/postgresql}
  - {name: shm, mountPath: /dev/shm}
  - {name: postgres, mountPath: /etc/howdah/postgres, readOnly: true}
  - {name: passwords, mountPath: /etc/howdah/passwords, readOnly: true}
  {{- if $.Values.tls.enabled }}
  - {name: tls, mountPath: /etc/howdah/tls, readOnly: true}
  {{- end }}
{{- end }}

{{- define "howdah.postgresFiles" -}}
pg_hba.conf: |
  # The superuser has no password, and only its own container has the socket.
  local all,replication postgres trust
  # Howdah creates howdah_roles with the first of its users' roles. Until then it matches nobody.
  {{ ternary "hostssl" "host" .Values.tls.enabled }} howdah howdah_user,howdah_system,+howdah_roles all scram-sha-256
{{ (.Files.Glob "files/*").AsConfig }}
{{- end }}

{{- define "howdah.postgresVolumes" -}}
- name: socket
  emptyDir: {}
{{- /* Parallel queries need more shared memory than a container's 64 MB. */}}
- name: shm
  emptyDir: {medium: Memory}
- name: postgres
  configMap:
    name: {{ include "howdah.name" . }}-postgres
- name: passwords
  secret:
    secretName: {{ include "howdah.secretName" . }}
    defaultMode: 0440
    items:
      - {key: user-password, path: user-password}
      - {key: system-password, path: system-password}
{{- end }}

{{/* Takes (list $ component). No upgrade may change a claim template, so it has no version label. */}}
{{- define "howdah.postgresClaim" -}}
{{- $values := (get (first .).Values (last .)).postgres -}}
persistentVolumeClaimRetentionPolicy:
  whenDeleted: Retain
  whenScaled: Retain
volumeClaimTemplates:
  - metadata:
      name: data
    spec:
      accessModes: [ReadWriteOnce]
      {{- with $values.storageClass }}
      storageClassName: {{ . }}
      {{- end }}
      resources:
        requests:
          storage: {{ $values.storage }}
{{- end }}
