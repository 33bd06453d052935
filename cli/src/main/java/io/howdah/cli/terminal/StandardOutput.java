package io.howdah.cli.terminal;

import io.howdah.cli.os.Failure;

/** Writes results. {@code System.out} alone would hide a full disk or a closed pipe, and let a query run on. */
public final class StandardOutput {
    private StandardOutput() {}

    public static void print(String text) {
        System.out.print(text);
        check();
    }

    public static void write(byte[] bytes, int length) {
        System.out.write(bytes, 0, length);
        check();
    }

    private static void check() {
        if (System.out.checkError()) {
            throw new Failure("could not write to standard output");
        }
    }
}
