package io.howdah.cli.os;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** TCP ports on the loopback address. */
public final class Ports {
    public static final String HOST = "127.0.0.1";

    private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

    private Ports() {}

    /** A free port, by default below the range that the kernel lends to outgoing connections, so that it stays free. */
    public static int pick() {
        String range = System.getenv().getOrDefault("HOWDAH_PORTS", "20000-29999");
        Matcher ends = Pattern.compile("(\\d{1,5})-(\\d{1,5})").matcher(range);
        int first = ends.matches() ? Integer.parseInt(ends.group(1)) : 0;
        int last = first > 0 ? Integer.parseInt(ends.group(2)) : -1;
        if (first > last || last > 65_535) {
            throw new Failure("HOWDAH_PORTS is " + range + ", which is no range of ports", "Write it as 20000-29999.");
        }
        return ThreadLocalRandom.current()
                .ints(1000, first, last + 1)
                .filter(port -> HANDED_OUT.add(port) && isFree(port))
                .findFirst()
                .orElseThrow(() -> new Failure("could not find a free port on " + HOST));
    }

    /** Keeps {@link #pick} from a port that is about to be listened on. */
    public static void reserve(int port) {
        HANDED_OUT.add(port);
    }

    public static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    public static boolean accepts(int port) {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 1000);
            return true;
        } catch (IOException refused) {
            return false;
        }
    }
}
