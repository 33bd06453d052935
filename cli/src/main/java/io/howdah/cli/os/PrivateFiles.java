package io.howdah.cli.os;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Files and directories that only their owner can read. */
public final class PrivateFiles {
    private PrivateFiles() {}

    public static Path createDirectories(Path directory) throws IOException {
        return Files.createDirectories(
                directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    /** Replaces a file so that a crash leaves the old content or the new. */
    public static void write(Path file, String content) throws IOException {
        Path draft = Files.createTempFile(file.getParent(), ".draft", null);
        Files.writeString(draft, content, WRITE, SYNC);
        rename(draft, file);
    }

    /** Copies in a way that survives a power cut. */
    public static void copy(Path from, Path to) throws IOException {
        Path draft = Files.createTempFile(to.getParent(), ".draft", null);
        try (FileChannel out = FileChannel.open(draft, WRITE)) {
            Files.copy(from, Channels.newOutputStream(out));
            out.force(true);
        }
        rename(draft, to);
    }

    /** Renames in a way that survives a power cut. */
    public static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, ATOMIC_MOVE);
        try (FileChannel directory = FileChannel.open(to.getParent())) {
            directory.force(true);
        }
    }
}
