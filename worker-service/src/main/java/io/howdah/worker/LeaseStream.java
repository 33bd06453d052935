package io.howdah.worker;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.howdah.node.CommandRunner;
import io.howdah.rpc.Command;
import io.howdah.rpc.Reply;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Runs one stream's commands in order on a thread of its own, and rolls back when the stream ends. */
final class LeaseStream implements StreamObserver<Command> {
    private final CommandRunner runner;
    private final ServerCallStreamObserver<Reply> replies;
    /** An empty element ends the stream. */
    private final BlockingQueue<Optional<Command>> commands = new LinkedBlockingQueue<>();

    private LeaseStream(CommandRunner runner, ServerCallStreamObserver<Reply> replies) {
        this.runner = runner;
        this.replies = replies;
    }

    static LeaseStream start(CommandRunner runner, ServerCallStreamObserver<Reply> replies) {
        LeaseStream stream = new LeaseStream(runner, replies);
        // With a handler, replying on a cancelled stream does nothing, where it would throw.
        replies.setOnCancelHandler(() -> {});
        Thread.startVirtualThread(stream::serve);
        return stream;
    }

    private void serve() {
        try (runner) {
            for (Optional<Command> next = commands.take(); next.isPresent(); next = commands.take()) {
                replies.onNext(runner.run(next.get()));
            }
            replies.onCompleted();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void onNext(Command command) {
        commands.add(Optional.of(command));
    }

    @Override
    public void onError(Throwable cause) {
        commands.add(Optional.empty());
        Thread.startVirtualThread(runner::cancel);
    }

    @Override
    public void onCompleted() {
        commands.add(Optional.empty());
    }
}
