package io.howdah.bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** What is typed at one of TPC-C's terminals, drawn as clause 2 of its specification says. */
final class TpccInput {
    static final List<String> SYLLABLES =
            List.of("BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING");

    /** It must differ from the run's by 65 to 119, and not by 96 or 112. */
    static final int LOAD_NAME_CONSTANT = 150;

    private static final int NAME_CONSTANT = 223;
    private static final int CUSTOMER_CONSTANT = 317;
    private static final int ITEM_CONSTANT = 4021;

    record Line(int supplier, int item, int quantity) {}

    private final Tpcc.Size size;
    private final int terminal;
    private final SplittableRandom random = new SplittableRandom();

    /** Terminals are numbered from 0, and shared out among the warehouses. */
    TpccInput(Tpcc.Size size, int terminal) {
        this.size = size;
        this.terminal = terminal;
    }

    int warehouse() {
        return 1 + terminal % size.warehouses();
    }

    int ownDistrict() {
        return 1 + terminal / size.warehouses() % 10;
    }

    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean percent(int chance) {
        return between(1, 100) <= chance;
    }

    /** The terminal's own warehouse, or with the given chance another. */
    int warehouseOrRemote(int chance) {
        int count = size.warehouses();
        return count > 1 && percent(chance) ? 1 + (terminal + between(1, count - 1)) % count : warehouse();
    }

    int customer() {
        return skewed(1023, CUSTOMER_CONSTANT, 1, size.customers());
    }

    String lastName() {
        int number = skewed(255, NAME_CONSTANT, 0, Math.min(1000, size.customers()) - 1);
        return SYLLABLES.get(number / 100) + SYLLABLES.get(number / 10 % 10) + SYLLABLES.get(number % 10);
    }

    /** An order's lines, sorted so that two orders cannot deadlock. One order in 100 ends with an unknown item. */
    List<Line> lines() {
        List<Line> lines = new ArrayList<>();
        for (int left = between(5, 15); left > 0; left--) {
            lines.add(new Line(warehouseOrRemote(1), skewed(8191, ITEM_CONSTANT, 1, size.items()), between(1, 10)));
        }
        lines.sort(Comparator.comparingInt(Line::item).thenComparingInt(Line::supplier));
        if (percent(1)) {
            lines.set(lines.size() - 1, new Line(warehouse(), size.items() + 1, 1));
        }
        return lines;
    }

    /** The specification's NURand. */
    private int skewed(int mask, int constant, int least, int most) {
        return ((between(0, mask) | between(least, most)) + constant) % (most - least + 1) + least;
    }
}
