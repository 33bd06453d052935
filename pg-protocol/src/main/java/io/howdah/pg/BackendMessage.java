package io.howdah.pg;

import io.howdah.model.ErrorFields;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a server sends. */
public sealed interface BackendMessage {
    /** The messages that have no content. */
    enum Bare implements BackendMessage {
        PARSE_COMPLETE('1'),
        BIND_COMPLETE('2'),
        CLOSE_COMPLETE('3'),
        NO_DATA('n'),
        PORTAL_SUSPENDED('s'),
        EMPTY_QUERY('I'),
        COPY_DONE('c');

        final char type;

        Bare(char type) {
            this.type = type;
        }
    }

    record Authentication(Stage stage, String data) implements BackendMessage {
        public enum Stage {
            OK(0),
            SASL(10),
            SASL_CONTINUE(11),
            SASL_FINAL(12);

            final int code;

            Stage(int code) {
                this.code = code;
            }
        }
    }

    record NegotiateVersion(int minorVersion, List<String> unknownOptions) implements BackendMessage {}

    record KeyData(int process, ByteBuffer secret) implements BackendMessage {}

    record ParameterStatus(String name, String value) implements BackendMessage {}

    /** @param status I outside a transaction block, T inside one, and E if that has failed */
    record Ready(char status) implements BackendMessage {}

    record ParameterTypes(List<Integer> types) implements BackendMessage {}

    record RowDescription(List<Attribute> attributes) implements BackendMessage {
        public record Attribute(
                String name, int table, int position, int type, int length, int modifier, boolean binary) {}
    }

    record DataRow(List<@Nullable ByteBuffer> values) implements BackendMessage {}

    record FunctionResult(@Nullable ByteBuffer value) implements BackendMessage {}

    record Complete(String tag) implements BackendMessage {}

    /** @param process the sender's */
    record Notification(int process, String channel, String payload) implements BackendMessage {}

    record CopyStart(boolean fromClient, boolean binary, int columns) implements BackendMessage {}

    record CopyRow(ByteBuffer data) implements BackendMessage {}

    /** An error, or with a lesser severity a notice. */
    record Report(String severity, ErrorFields fields) implements BackendMessage {}
}
