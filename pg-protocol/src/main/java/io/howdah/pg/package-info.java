/**
 * PostgreSQL's protocol, versions 3.0 and 3.2, with a type for each message.
 *
 * <p>Whatever bytes come, the decoder gives messages and throws nothing, and it holds no more than one message's limit.
 */
package io.howdah.pg;
