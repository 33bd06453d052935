/**
 * Serves one node over gRPC, and reads foreign segments for coordinators. It answers only a caller with the cluster's
 * secret and its own protocol version.
 */
package io.howdah.worker;
