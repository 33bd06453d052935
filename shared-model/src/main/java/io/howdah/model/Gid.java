package io.howdah.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name that a transaction is prepared under, such as {@code howdah_<id>_w2.1}. It is stored, so it must stay
 * readable by later releases.
 *
 * @param decider the worker whose commit record is the decision, or 0 for the catalog
 * @param lane 0, unless the transaction has several connections to the worker
 */
public record Gid(String transaction, int decider, int lane) {
    public static final String PREFIX = "howdah_";

    private static final Pattern FORM =
            Pattern.compile(PREFIX + "(.*?)(?:_w([1-9][0-9]{0,8}))?(?:[.]([1-9][0-9]{0,8}))?", Pattern.DOTALL);

    /** Reads any name that starts with {@link #PREFIX}. */
    public static Gid parse(String name) {
        Matcher parts = FORM.matcher(name);
        if (!parts.matches()) {
            throw new IllegalArgumentException(name + " is not the name of one of Howdah's transactions");
        }
        return new Gid(
                parts.group(1),
                parts.group(2) == null ? 0 : Integer.parseInt(parts.group(2)),
                parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)));
    }

    /** The id of the transaction that a lease is of. A transaction's further lanes add a suffix. */
    public static String withoutLane(String leaseId) {
        int dot = leaseId.indexOf('.');
        return dot < 0 ? leaseId : leaseId.substring(0, dot);
    }

    /** With lane 0, this is the name of the transaction's commit record. */
    public Gid onLane(int other) {
        return new Gid(transaction, decider, other);
    }

    /** The id of the lease that prepared it. */
    public String leaseId() {
        return transaction + laneSuffix();
    }

    @Override
    public String toString() {
        return PREFIX + transaction + (decider == 0 ? "" : "_w" + decider) + laneSuffix();
    }

    private String laneSuffix() {
        return lane == 0 ? "" : "." + lane;
    }
}
