package io.howdah.cli.os;

/** Something that the user can put right. It is printed without a stack trace. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Failure(String message) {
        super(message);
    }

    public Failure(String message, String hint) {
        super(message + "\nhint: " + hint);
    }
}
