package io.howdah.coordinator.cluster.membership;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/**
 * How much one coordinator takes on.
 *
 * @param connections those of PostgreSQL's clients
 * @param sessions REST sessions, and connections that keep one to the catalog
 * @param transactions running statements and open transactions; more wait their turn
 * @param transactionWait how long they wait
 * @param statementSize the SQL and parameters of one request
 * @param statementNesting brackets within brackets
 */
@ConfigurationProperties("howdah.limits")
public record Limits(
        int connections,
        int sessions,
        int transactions,
        Duration transactionWait,
        DataSize statementSize,
        int statementNesting) {}
