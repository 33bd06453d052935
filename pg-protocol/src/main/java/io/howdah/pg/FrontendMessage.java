package io.howdah.pg;

import io.howdah.model.ErrorFields;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a client sends. A format is 0 for text and 1 for binary; one stands for all, and none for text. */
public sealed interface FrontendMessage {
    record SslRequest() implements FrontendMessage {}

    record GssRequest() implements FrontendMessage {}

    record CancelRequest(int process, ByteBuffer secret) implements FrontendMessage {}

    record Startup(int minorVersion, Map<String, String> parameters) implements FrontendMessage {}

    /** A step of the login, whose form depends on what was asked for. */
    record LoginStep(ByteBuffer body) implements FrontendMessage {}

    record Query(String sql) implements FrontendMessage {}

    record Parse(String statement, String sql, List<Integer> types) implements FrontendMessage {}

    record Bind(
            String portal,
            String statement,
            List<Integer> formats,
            List<@Nullable ByteBuffer> values,
            List<Integer> resultFormats)
            implements FrontendMessage {}

    record Describe(boolean portal, String name) implements FrontendMessage {}

    /** @param mostRows 0 for all */
    record Execute(String portal, int mostRows) implements FrontendMessage {}

    record Close(boolean portal, String name) implements FrontendMessage {}

    record Flush() implements FrontendMessage {}

    record Sync() implements FrontendMessage {}

    record FunctionCall(int function, List<Integer> formats, List<@Nullable ByteBuffer> values, boolean binaryResult)
            implements FrontendMessage {}

    record CopyData(ByteBuffer data) implements FrontendMessage {}

    record CopyDone() implements FrontendMessage {}

    record CopyFail(String reason) implements FrontendMessage {}

    record Terminate() implements FrontendMessage {}

    /** A message whose text is not all ASCII. Those before it may change the encoding, so it is read in its turn. */
    record Encoded(char type, ByteBuffer body) implements FrontendMessage {}

    /** A whole message whose content is wrong. The connection can go on. */
    record Malformed(char type, ErrorFields error) implements FrontendMessage {}

    /** Bytes that are no message, so that nothing after them can be read. */
    record Garbage(ErrorFields error) implements FrontendMessage {}
}
