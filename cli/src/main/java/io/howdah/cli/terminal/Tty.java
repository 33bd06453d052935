package io.howdah.cli.terminal;

import java.io.IOException;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;

/** Says which standard streams are a terminal. {@link System#console} cannot tell them apart. */
public final class Tty {
    private Tty() {}

    public static boolean isInput() throws IOException {
        return TerminalProvider.load("jni").isSystemStream(SystemStream.Input);
    }

    public static boolean isError() throws IOException {
        return TerminalProvider.load("jni").isSystemStream(SystemStream.Error);
    }
}
