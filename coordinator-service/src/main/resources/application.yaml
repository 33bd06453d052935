spring:
  application.name: howdah-coordinator
  main.banner-mode: off
  threads.virtual.enabled: true
  data.jdbc.dialect: postgresql

server:
  address: 127.0.0.1
  port: 8080

management.endpoint.health.probes.enabled: true

howdah:
  postgres:
    user-role: howdah_user
    system-role: howdah_system
  limits:
    sessions: 600
    transactions: 100
    transaction-wait: 30s
    statement-size: 16MB
    statement-nesting: 1000

logging.level:
  com.zaxxer.hikari: error
  org.flywaydb: warn
