apiVersion: v2
name: howdah
description: Many stock PostgreSQL servers that answer as one database
type: application
version: 0.1.0
appVersion: 0.1.0
# Sidecar containers, and the sleep action of preStop.
kubeVersion: ">=1.30.0-0"
