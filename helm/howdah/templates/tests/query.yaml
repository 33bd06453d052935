apiVersion: v1
kind: Pod
metadata:
  {{- include "howdah.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "howdah.clientPod" . | nindent 2 }}
  initContainers:
    - name: workers
      {{- include "howdah.clientContainer" . | nindent 6 }}
      args:
        - workers
        - wait
        {{- range until (int .Values.worker.replicas) }}
        - {{ include "howdah.name" $ }}-worker-{{ . }}
        {{- end }}
  containers:
    - name: query
      {{- include "howdah.clientContainer" . | nindent 6 }}
      args:
        - sql
        # The join moves rows between the workers. A wrong sum divides by zero, and nothing is left behind.
        - |
          BEGIN;
          CREATE SCHEMA helm_test;
          CREATE TABLE helm_test.pairs (a int, b int) DISTRIBUTED BY (a);
          INSERT INTO helm_test.pairs SELECT n, 1001 - n FROM generate_series(1, 1000) n;
          SELECT 1 / (sum(x.a + y.a) IS NOT DISTINCT FROM 1001000)::int
          FROM helm_test.pairs x JOIN helm_test.pairs y ON x.b = y.a;
          ROLLBACK
