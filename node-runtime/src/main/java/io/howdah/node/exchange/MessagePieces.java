package io.howdah.node.exchange;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import io.grpc.stub.CallStreamObserver;
import io.howdah.model.Bytes;
import io.howdah.model.BytesWriter;
import io.howdah.model.RowWriter;
import io.howdah.rpc.Piece;
import io.howdah.rpc.Reply;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends a large message as a series of small ones, since gRPC holds each whole, on the heap and in direct memory. */
public final class MessagePieces {
    private static final int PIECE_BYTES = RowWriter.BATCH_BYTES;

    private MessagePieces() {}

    static boolean isLarge(Message message) {
        return message.getSerializedSize() > 2 * PIECE_BYTES;
    }

    static void cut(Message message, Consumer<Piece> next) {
        ByteString.Output piece = ByteString.newOutput(PIECE_BYTES / 8);
        try {
            message.writeTo(new OutputStream() {
                @Override
                public void write(int b) {
                    write(new byte[] {(byte) b}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) {
                    for (int at = offset, end = offset + length; at < end; ) {
                        int fits = Math.min(end - at, PIECE_BYTES - piece.size());
                        piece.write(bytes, at, fits);
                        at += fits;
                        if (piece.size() == PIECE_BYTES) {
                            next.accept(Piece.newBuilder()
                                    .setData(piece.toByteString())
                                    .build());
                            piece.reset();
                        }
                    }
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        next.accept(
                Piece.newBuilder().setData(piece.toByteString()).setLast(true).build());
    }

    /** One end of a stream. It sends a piece only when the last has left. Make it before the call starts. */
    public static final class Sender<M extends Message> {
        private static final Duration LOOK_AGAIN = Duration.ofMillis(50);

        private final CallStreamObserver<M> stream;
        private final Function<Piece, M> wrap;
        private final BooleanSupplier ended;
        private volatile @Nullable Thread waiting;

        private Sender(CallStreamObserver<M> stream, Function<Piece, M> wrap, BooleanSupplier ended) {
            this.stream = stream;
            this.wrap = wrap;
            this.ended = ended;
            stream.setOnReadyHandler(() -> LockSupport.unpark(waiting));
        }

        public static Sender<Reply> ofReplies(CallStreamObserver<Reply> stream, BooleanSupplier ended) {
            return new Sender<>(
                    stream, piece -> Reply.newBuilder().setPiece(piece).build(), ended);
        }

        public void send(M message) {
            if (isLarge(message)) {
                cut(message, this::sendPiece);
            } else {
                stream.onNext(message);
            }
        }

        private void sendPiece(Piece piece) {
            waiting = Thread.currentThread();
            while (!stream.isReady() && !ended.getAsBoolean()) {
                LockSupport.parkNanos(LOOK_AGAIN.toNanos());
            }
            waiting = null;
            if (!ended.getAsBoolean()) {
                stream.onNext(wrap.apply(piece));
            }
        }
    }

    /** The other end. Each method returns the message once it is whole, with its rows left where they were gathered. */
    public static final class Joiner {
        private final BytesWriter gathered = new BytesWriter();

        public @Nullable Reply add(Reply reply) {
            return reply.hasPiece() ? add(reply.getPiece(), Reply.parser()) : reply;
        }

        public <M> @Nullable M add(Piece piece, Parser<M> parser) {
            gathered.write(
                    Bytes.of(piece.getData().toByteArray()), 0, piece.getData().size());
            if (!piece.getLast()) {
                return null;
            }
            CodedInputStream whole = gathered.take().toByteString().newCodedInput();
            whole.enableAliasing(true);
            try {
                return parser.parseFrom(whole);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
