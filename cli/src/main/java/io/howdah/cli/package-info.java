/**
 * The {@code howdah} command. It runs a local cluster, and otherwise uses only the REST API. No secret is ever a
 * process's argument.
 */
package io.howdah.cli;
