/**
 * PL/pgSQL's control flow. Expressions and SQL statements stay text, for PostgreSQL to read.
 *
 * <p>PostgreSQL has checked the code before it comes here, so this need not find every fault.
 */
@NullMarked
package io.howdah.sql.plpgsql;

import org.jspecify.annotations.NullMarked;
