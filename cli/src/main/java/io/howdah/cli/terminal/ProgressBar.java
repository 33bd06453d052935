package io.howdah.cli.terminal;

import java.io.IOException;
import java.util.Locale;

/** A line on standard error that shows how much is done. It is drawn only on a terminal. */
public final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 30;
    private static final long REDRAW_NANOS = 100_000_000;
    private static final String ERASE_LINE = "\r\033[K";

    private final long total;
    private final long start = System.nanoTime();
    private boolean visible = Tty.isError();
    private long drawn = start - REDRAW_NANOS;
    private long done;

    /** A total of zero means that it is unknown. */
    public ProgressBar(long total) throws IOException {
        this.total = total;
    }

    public synchronized void advance(long bytes) {
        done += bytes;
        long now = System.nanoTime();
        if (visible && (now - drawn >= REDRAW_NANOS || done == total)) {
            drawn = now;
            double megabytes = done / 1e6;
            double seconds = Math.max(now - start, REDRAW_NANOS) / 1e9;
            System.err.print(ERASE_LINE
                    + bar(done, total)
                    + String.format(Locale.ROOT, "%.1f MB, %.1f MB/s", megabytes, megabytes / seconds));
        }
    }

    /** Shows work that is counted elsewhere, and not in bytes. */
    public synchronized void show(long part, long whole, String text) {
        if (visible) {
            // A line that wraps could not be erased.
            String line = bar(part, whole) + Printable.line(text);
            System.err.print(ERASE_LINE + "\033[?7l" + line + "\033[?7h");
        }
    }

    @Override
    public synchronized void close() {
        if (visible) {
            visible = false;
            System.err.print(ERASE_LINE);
        }
    }

    private static String bar(long done, long total) {
        if (total == 0) {
            return "";
        }
        int percent = (int) Math.min(100, 100 * done / total);
        int filled = percent * WIDTH / 100;
        return "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + percent + "%  ";
    }
}
