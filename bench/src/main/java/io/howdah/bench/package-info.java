/**
 * The benchmarks behind {@code howdah bench}. A comparison checks that the answers agree, and gives ratios from one
 * run.
 */
package io.howdah.bench;
