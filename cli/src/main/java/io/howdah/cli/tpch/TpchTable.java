package io.howdah.cli.tpch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.howdah.model.Quote;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchEntity;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** TPC-H's tables: where each is placed, and its rows. */
public enum TpchTable {
    REGION(null),
    NATION(null),
    SUPPLIER(null),
    CUSTOMER("c_custkey"),
    PART("p_partkey"),
    PARTSUPP("ps_partkey"),
    ORDERS("o_orderkey"),
    LINEITEM("l_orderkey");

    public static final String DELIMITER = "|";

    private static final Distributions WORDS = Distributions.getDefaultDistributions();

    /** Comments are cut from this text. The standard 300 MB of it take longer to make than a small scale's rows. */
    private static final TextPool TEXT = new TextPool(8 << 20, WORDS);

    private final @Nullable String key;

    TpchTable(@Nullable String key) {
        this.key = key;
    }

    public String tableName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The statement that hashes this table on its key, or makes it a reference table. */
    public String distribution() {
        String table = Quote.literal(tableName());
        return key == null
                ? "SELECT create_reference_table(" + table + ")"
                : "SELECT create_distributed_table(" + table + ", " + Quote.literal(key) + ")";
    }

    /** The rows as CSV with {@link #DELIMITER} and no header, made as they are read. No value needs quotes. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
    public InputStream csv(double scale) {
        Iterator<? extends TpchEntity> rows = rows(scale).iterator();
        return new SequenceInputStream(new Enumeration<>() {
            @Override
            public boolean hasMoreElements() {
                return rows.hasNext();
            }

            @Override
            public InputStream nextElement() {
                StringBuilder chunk = new StringBuilder();
                while (rows.hasNext() && chunk.length() < 1 << 16) {
                    // The generator ends each line with one more delimiter.
                    chunk.append(rows.next().toLine()).setCharAt(chunk.length() - 1, '\n');
                }
                return new ByteArrayInputStream(chunk.toString().getBytes(US_ASCII));
            }
        });
    }

    private Iterable<? extends TpchEntity> rows(double scale) {
        return switch (this) {
            case REGION -> new RegionGenerator(WORDS, TEXT);
            case NATION -> new NationGenerator(WORDS, TEXT);
            case SUPPLIER -> new SupplierGenerator(scale, 1, 1, WORDS, TEXT);
            case CUSTOMER -> new CustomerGenerator(scale, 1, 1, WORDS, TEXT);
            case PART -> new PartGenerator(scale, 1, 1, WORDS, TEXT);
            case PARTSUPP -> new PartSupplierGenerator(scale, 1, 1, TEXT);
            case ORDERS -> new OrderGenerator(scale, 1, 1, WORDS, TEXT);
            case LINEITEM -> new LineItemGenerator(scale, 1, 1, WORDS, TEXT);
        };
    }
}
