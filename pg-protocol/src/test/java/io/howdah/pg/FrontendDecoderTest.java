package io.howdah.pg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FrontendDecoderTest {
    private static final byte[] CONVERSATION = ByteBufUtil.getBytes(Unpooled.wrappedBuffer(
            message("", "\0\3\0\2user\0admin\0\0"),
            message("P", "s\0SELECT $1\0\0\1\0\0\0\27"),
            message("B", "\0s\0\0\1\0\1\0\1\0\0\0\1x\0\0"),
            message("D", "P\0"),
            message("E", "\0\0\0\0\5"),
            message("S", ""),
            message("Q", "SELECT 1\0")));

    @Test
    void messagesAreTheSameHoweverTheirBytesArrive() {
        for (int step = 1; step <= CONVERSATION.length; step++) {
            assertThat(decode(CONVERSATION, step))
                    .containsExactly(
                            new FrontendMessage.Startup(2, Map.of("user", "admin")),
                            new FrontendMessage.Parse("s", "SELECT $1", List.of(23)),
                            new FrontendMessage.Bind(
                                    "", "s", List.of(1), List.of(ByteBuffer.wrap(new byte[] {'x'})), List.of()),
                            new FrontendMessage.Describe(true, ""),
                            new FrontendMessage.Execute("", 5),
                            new FrontendMessage.Sync(),
                            new FrontendMessage.Query("SELECT 1"));
        }
    }

    @Test
    void anyBytesGiveMessagesAndNothingFollowsGarbage() {
        Random random = new Random(1);
        Set<Class<?>> seen = new HashSet<>();
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = CONVERSATION.clone();
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                bytes[random.nextInt(bytes.length)] =
                        (byte) (random.nextBoolean() ? random.nextInt(256) : random.nextInt(3) - 1);
            }
            List<Object> messages = decode(bytes, 1 + random.nextInt(bytes.length));
            messages.forEach(message -> seen.add(message.getClass()));
            assertThat(messages.stream()
                            .dropWhile(message -> !(message instanceof FrontendMessage.Garbage))
                            .count())
                    .isLessThan(2);
        }
        assertThat(seen).contains(FrontendMessage.Garbage.class, FrontendMessage.Malformed.class);
    }

    @Test
    void bytesBehindARequestForTlsAreGarbage() {
        byte[] bytes = HexFormat.of().parseHex("0000000804d2162f00");
        assertThat(decode(bytes, bytes.length)).singleElement().isInstanceOf(FrontendMessage.Garbage.class);
    }

    @Test
    void aLongMessageIsRefusedFromItsHeader() {
        assertThat(decode(HexFormat.of().parseHex("7fffffff"), 4))
                .singleElement()
                .isInstanceOf(FrontendMessage.Garbage.class);
    }

    private static List<Object> decode(byte[] bytes, int step) {
        EmbeddedChannel channel = new EmbeddedChannel(new FrontendDecoder());
        for (int at = 0; at < bytes.length; at += step) {
            channel.writeInbound(Unpooled.copiedBuffer(bytes, at, Math.min(step, bytes.length - at)));
        }
        channel.finish();
        return List.copyOf(channel.inboundMessages());
    }

    private static ByteBuf message(String type, String body) {
        return Unpooled.buffer()
                .writeBytes(type.getBytes(UTF_8))
                .writeInt(body.length() + 4)
                .writeBytes(body.getBytes(UTF_8));
    }
}
