# Prometheus's rules. The chart puts the labels of the release's services in place of RELEASE.
groups:
  - name: howdah
    rules:
      - alert: HowdahServiceDown
        expr: up{RELEASE} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pod }} does not answer"
          description: Statements that need a missing worker fail. Look at the pod's events and log.
      - alert: HowdahNoCoordinator
        expr: absent(howdah_transactions_open{RELEASE})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No coordinator is running
          description: No client can connect. A coordinator does not start without the catalog.
      - alert: HowdahStatementsMeetFaults
        expr: sum by (namespace, job) (rate(howdah_statements_total{RELEASE, outcome="fault"}[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Statements keep failing because a server is down, full or broken
          description: Run `howdah workers`. The coordinators log each such statement with its server.
      - alert: HowdahTransactionsInDoubt
        expr: max by (namespace, job) (howdah_transactions_in_doubt{RELEASE}) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A commit was left part-way, and keeps its locks
          description: It is finished once all of its servers answer. `howdah transactions` lists it.
      - alert: HowdahTransactionsQueue
        expr: howdah_transactions_queued{RELEASE} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Transactions wait for their turn on {{ $labels.pod }}"
          description: Look for old ones with `howdah transactions`, or raise limits.transactions.
      - alert: HowdahConnectionsExhausted
        expr: howdah_pool_waiting{RELEASE} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pod }} waits for connections to its PostgreSQL"
          description: Check that the server is up, and that limits.coordinators covers all coordinators.
      - alert: HowdahSlowRoutedStatements
        expr: histogram_quantile(0.95, sum by (namespace, job, le) (rate(howdah_statement_duration_seconds_bucket{RELEASE, kind="routed"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of the statements for one key take more than a second
          description: Run `howdah statements --sort mean` and `howdah tenants`.
