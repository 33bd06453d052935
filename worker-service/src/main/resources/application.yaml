spring:
  application.name: howdah-worker
  main:
    banner-mode: off
    keep-alive: true
  grpc.server:
    address: 127.0.0.1
    port: 9090
    reflection.enabled: false
    observation.enabled: false
    inbound.message.max-size: 1500MB
    keepalive:
      time: 10s
      timeout: 10s
      permit:
        time: 5s
        without-calls: true
    # Only for replies on their way: transactions have had their time by then, and idle streams never end.
    shutdown.grace-period: 300ms

howdah:
  connections: 220
  pg-dump: pg_dump
  slow-query: 1s
  postgres:
    user-role: howdah_user
    system-role: howdah_system

logging.pattern.correlation: "%replace([%X{queryId}] ){'^\\[\\] $', ''}"
logging.level:
  com.zaxxer.hikari: error
  org.flywaydb: warn
