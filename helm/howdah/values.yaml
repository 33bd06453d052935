# Replaces the name that every object's name starts with, which is otherwise made from the release's.
fullnameOverride: ""

images:
  # The images are <repository>/coordinator, /worker and /cli, as the Dockerfile builds them.
  repository: howdah
  # The default is the chart's appVersion.
  tag: ""
  postgres: postgres:18-trixie
  pullPolicy: IfNotPresent
  pullSecrets: []

# Your own Secret, with the keys admin-token, query-token, cluster-secret, user-password and system-password.
# Without one, a Job generates them once, and they are kept.
existingSecret: ""

tls:
  # Between clients, coordinators, workers and the PostgreSQL servers that the chart creates.
  enabled: true
  # Your own Secret, with tls.crt, tls.key and ca.crt. Without one, the chart is its own authority.
  existingSecret: ""
  # Further host names for the generated certificate, such as a load balancer's.
  extraNames: []
  clusterDomain: cluster.local

# The pools and the servers that the chart creates are sized from these, so a change restarts them.
# These are as high as the catalog's 2 GiB allows. Raise its memory with them, as docs/kubernetes.md shows under Memory.
limits:
  # There is room for this many, or for coordinator.replicas if that is more, and for one more during an update.
  coordinators: 2
  # For each coordinator: REST sessions, and clients that keep a connection to the catalog. Other clients do not count.
  sessions: 25
  # For each coordinator: running statements and open transactions. More wait their turn.
  transactions: 20

# Spring properties for both services, such as `howdah.slow-query: 2s`.
settings:
  logging.structured.format.console: ecs

coordinator:
  replicas: 2
  javaOptions: -XX:MaxRAMPercentage=60
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 1Gi}
  maxUnavailable: 1
  extraEnv: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

worker:
  # Raise it to add workers. Drain the last ones before you lower it.
  replicas: 2
  javaOptions: -XX:MaxRAMPercentage=50
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 1Gi}
  maxUnavailable: 1
  extraEnv: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  postgres:
    storage: 20Gi
    storageClass: ""
    resources:
      requests: {cpu: "1", memory: 2Gi}
      limits: {memory: 2Gi}
    parameters:
      shared_buffers: 512MB

catalog:
  maxUnavailable: 1
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  postgres:
    storage: 20Gi
    storageClass: ""
    resources:
      requests: {cpu: 500m, memory: 2Gi}
      limits: {memory: 2Gi}
    parameters:
      shared_buffers: 128MB

# A CloudNativePG cluster with synchronous standbys for the catalog and for each worker, in place of the bundled servers.
# It needs that operator, 1.28 or later. Each instance is sized by catalog.postgres or worker.postgres.
cloudNativePG:
  enabled: false
  # Required: one of that project's images of PostgreSQL 18. Name an exact one, since all servers must have the same collations.
  image: ""
  # For each cluster, with its primary.
  instances: 3
  # How many standbys must have a commit before it is acknowledged.
  synchronousStandbys: 1
  # The operator's pods, for the network policies.
  operatorFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: cnpg-system}
      podSelector:
        matchLabels: {app.kubernetes.io/name: cloudnative-pg}
  # More fields for each Cluster's spec, such as plugins, walStorage or affinity.
  spec: {}

# PostgreSQL servers that you run, in place of the bundled ones. Prepare each with files/prepare-server.sql.
existingServers:
  enabled: false
  # Such as jdbc:postgresql://catalog-rw:5432/howdah
  catalog: ""
  # One for each worker, in the order of their pods. Never reorder them.
  workers: []
  # Connect with TLS, and verify each server against ca.crt in the Secret caSecret. If false, the URLs decide.
  verify: true
  caSecret: ""

foreignServers:
  # A Secret whose ca.crt vouches for servers outside the cluster. Workers and coordinators get it as ~/.postgresql/root.crt.
  caSecret: ""

# How long a service that is told to stop lets its running work finish.
shutdownSeconds: 20

# 999 is the user postgres of PostgreSQL's image.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 999
  runAsGroup: 999
  fsGroup: 999
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

ports:
  api: 8080
  # The coordinators' port for PostgreSQL's clients.
  wire: 5432
  management: 8081
  grpc: 9090
  # The bundled servers' own.
  postgres: 5432

service:
  type: ClusterIP
  annotations: {}

ingress:
  enabled: false
  host: ""
  className: ""
  # The Secret with the certificate that the Ingress shows for the host.
  tlsSecret: ""
  annotations: {}

networkPolicy:
  enabled: true
  # Who may call the API or connect as a PostgreSQL client, besides the release's own pods. Empty means anyone with a token.
  apiFrom: []
  # Who may read the metrics, which need no token. Empty means nobody.
  metricsFrom:
    - namespaceSelector: {}

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# A PrometheusRule with files/alerts.yaml. It needs the serviceMonitor.
alerts:
  enabled: false
  labels: {}

# A ConfigMap with files/dashboard.json, which Grafana's sidecar finds by these labels.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
