/**
 * Reads and writes SQL. {@code lexer} finds tokens, {@code statement} tells what kind a user's statement is, and {@code
 * canonical} turns the SQL that PostgreSQL prints into a {@code tree}, and back.
 *
 * <p>PostgreSQL judges a statement, so nothing here refuses text that it accepts. A tree that is written back must mean
 * what was read.
 */
package io.howdah.sql;
