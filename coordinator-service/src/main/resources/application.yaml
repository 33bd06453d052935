spring:
  application.name: howdah-coordinator
  main.banner-mode: off
  threads.virtual.enabled: true
  data.jdbc.dialect: postgresql
  autoconfigure.exclude:
    - org.springframework.boot.security.autoconfigure.UserDetailsServiceAutoConfiguration
    - org.springframework.boot.webmvc.autoconfigure.error.ErrorMvcAutoConfiguration
    # These add work to every request, loan of a connection or call to a logger.
    - org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration
    - org.springframework.boot.webmvc.autoconfigure.WebMvcObservationAutoConfiguration
    - org.springframework.boot.jdbc.autoconfigure.metrics.DataSourcePoolMetricsAutoConfiguration
    - org.springframework.boot.micrometer.metrics.autoconfigure.logging.logback.LogbackMetricsAutoConfiguration
  servlet.multipart.enabled: false
  mvc:
    formcontent.filter.enabled: false
    publish-request-handled-events: false
    servlet.load-on-startup: 1
  jackson:
    deserialization.fail-on-unknown-properties: true
    datatype.enum.fail-on-numbers-for-enums: true
    default-property-inclusion: non_null
    # howdah.limits.statement-size is the limit, and a numeric may have 147,455 digits.
    factory.constraints.read:
      max-string-length: 2147483647
      max-number-length: 150000

server:
  address: 127.0.0.1
  port: 8080
  tomcat:
    # Also how long a client may stall in the middle of a load or a result.
    connection-timeout: 2m
    max-keep-alive-requests: -1
    # Many clients read no reply, and so see no error, until they have sent all of their body.
    max-swallow-size: -1

management:
  endpoint.health.probes.enabled: true
  endpoints.web:
    exposure.include: health, prometheus
    discovery.enabled: false
  server.ssl.enabled: false
  observations.enable.all: false
  metrics.distribution.slo:
    howdah.statement.duration: &buckets 100us, 250us, 500us, 1ms, 2500us, 5ms, 10ms, 25ms, 50ms, 100ms, 250ms, 500ms, 1s, 2500ms, 5s, 10s, 30s, 1m, 5m
    howdah.commit.duration: *buckets
    howdah.gate.wait: *buckets

springdoc:
  api-docs.version: openapi_3_0
  paths-to-match: /v1/**
  writer-with-order-by-keys: true
  swagger-ui:
    disable-swagger-default-url: true
    try-it-out-enabled: true

howdah:
  postgres:
    user-role: howdah_user
    system-role: howdah_system
  limits:
    connections: 10000
    sessions: 600
    transactions: 100
    transaction-wait: 30s
    statement-size: 16MB
    statement-nesting: 1000
  slow-query: 1s
  session-expiry:
    idle: 1h
    idle-in-transaction: 5m
    catalog-connection: 10s

logging.pattern.correlation: "%replace([%X{queryId}] ){'^\\[\\] $', ''}"
logging.level:
  # It quotes a malformed request, which may hold a token.
  org.apache.coyote.http11.Http11Processor: warn
  com.zaxxer.hikari: error
  org.flywaydb: warn
  org.springdoc: error
