/**
 * What a client holds between calls, and the steps that every statement takes: parse, describe, bind, execute and sync.
 *
 * <p>A session serves one call at a time. A call that throws fails its transaction, as in PostgreSQL.
 */
package io.howdah.coordinator.session;
