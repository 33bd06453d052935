/**
 * A statement's columns, rows and costs, as every layer passes them on. Rows are pulled, so nothing runs more than a
 * batch ahead of its reader.
 */
package io.howdah.coordinator.result;
