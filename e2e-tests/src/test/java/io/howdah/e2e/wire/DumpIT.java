package io.howdah.e2e.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.os.Commands;
import io.howdah.cli.os.Commands.Outcome;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Ports;
import io.howdah.e2e.cli.Shell;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import java.nio.file.Path;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PostgreSQL's own tools bring a database in, describe it and take it out. They see all of it, so it has its own cluster. */
class DumpIT {
    private static final Path SCRIPTS = Servers.CHECKOUT.resolve("e2e-tests/src/test/resources/dump");
    private static TestCluster cluster;
    private static OracleDatabase library;
    private static String howdah;
    private static String source;

    @TempDir
    private Path files;

    @BeforeAll
    static void start() throws Exception {
        try {
            Servers.BINARIES.client("pg_dump");
        } catch (Failure e) {
            Assumptions.assumeTrue(System.getenv("CI") != null, e.getMessage());
        }
        cluster = TestCluster.start("dump", 2);
        howdah = cluster.spec().pgUrl(false);
        library = OracleDatabase.create();
        source = url(library);
        psql(source, "--command=CREATE SCHEMA lending", "--file=" + SCRIPTS.resolve("library.sql"));
    }

    @AfterAll
    static void stop() throws Exception {
        if (cluster != null) {
            cluster.close();
            library.close();
        }
    }

    @AfterEach
    void empty() throws Exception {
        psql(
                howdah,
                "--command=DROP SCHEMA IF EXISTS lending CASCADE",
                "--command=SELECT lo_unlink(oid) FROM pg_largeobject_metadata");
    }

    @Test
    void aDumpGoesInIsDistributedComesOutAndComparesEqual() throws Exception {
        run("pg_dump", "--no-owner", "--file=" + files.resolve("in.sql"), source);
        psql(howdah, "--file=" + files.resolve("in.sql"), "--file=" + SCRIPTS.resolve("place.sql"));

        try (PostgresSession worker = cluster.connect("worker-2")) {
            assertThat(worker.run("SELECT count(*) BETWEEN 1 AND 399 FROM lending.members")
                            .value())
                    .isEqualTo("t");
        }
        assertThat(contents(howdah)).isEqualTo(contents(source));
        assertThat(described(howdah)).isEqualTo(described(source));
        try (PostgresSession ours = cluster.wireSession();
                PostgresSession plain = library.connect()) {
            assertThat(metadata(ours)).isEqualTo(metadata(plain));
        }
        new Shell(cluster.home())
                .run("export", "--file", files.resolve("out.sql").toString());
        assertThat(files.resolve("out.sql")).content().doesNotContain("howdah");
        try (OracleDatabase copy = OracleDatabase.create()) {
            psql(url(copy), "--file=" + files.resolve("out.sql"));
            assertThat(contents(url(copy), "--no-privileges")).isEqualTo(contents(source, "--no-privileges"));
        }
    }

    @Test
    void anExportKeepsOwnersAndGrantsAndNamesNothingOfHowdahs() throws Exception {
        String keeper = Servers.uniqueName("keeper");
        psql(cluster.spec().pgUrl(true), "--command=" + """
                CREATE ROLE %1$s;
                CREATE SCHEMA lending AUTHORIZATION %1$s;
                CREATE TABLE lending.kept (id int) DISTRIBUTED BY (id);
                CREATE TABLE lending.shown (id int, secret text) DISTRIBUTED BY (id);
                ALTER TABLE lending.kept OWNER TO %1$s;
                GRANT SELECT (id) ON lending.shown TO %1$s""".formatted(keeper));
        try {
            String owner = "ALTER TABLE lending.kept OWNER TO " + keeper + ";";
            String grant = "GRANT SELECT(id) ON TABLE lending.shown TO " + keeper + ";";

            assertThat(new Shell(cluster.home()).run("export", "--", "--format=plain"))
                    .contains(owner, grant)
                    .doesNotContain("howdah");
            assertThat(run("pg_dump", howdah).replace("howdah_user", ""))
                    .contains(owner, grant)
                    .doesNotContain("howdah");
        } finally {
            cluster.dropRoles(keeper);
        }
    }

    @Test
    void anArchiveLoadsDistributedTablesAndThenReplacesThem() throws Exception {
        String archive = files.resolve("library.dump").toString();
        run("pg_dump", "--format=custom", "--file=" + archive, source);

        restore(howdah, archive, "--section=pre-data");
        psql(howdah, "--file=" + SCRIPTS.resolve("place.sql"));
        restore(howdah, archive, "--data-only", "--jobs=3");
        restore(howdah, archive, "--section=post-data", "--jobs=3");
        assertThat(contents(howdah)).isEqualTo(contents(source));

        run("pg_dump", "--format=custom", "--file=" + archive, howdah);
        restore(howdah, archive, "--clean", "--single-transaction");
        assertThat(contents(howdah)).isEqualTo(contents(source));

        assertThat(attempt("pg_dump", "--jobs=2", "--format=directory", "--file=" + files.resolve("parts"), howdah)
                        .output())
                .contains("Run pg_dump without --jobs");
    }

    @Test
    void aDumpIsOfOneMomentWhileTransfersRun() throws Exception {
        psql(howdah, "--command=" + """
                CREATE SCHEMA lending;
                CREATE TABLE lending.accounts AS SELECT id, 0 AS balance, 0 AS uses FROM generate_series(0, 19) id DISTRIBUTED BY (id);
                CREATE TABLE lending.ledger (id int, amount int) DISTRIBUTED RANDOMLY;
                CREATE TABLE lending.receipts (id int)""");
        AtomicBoolean done = new AtomicBoolean();
        List<CompletableFuture<Void>> tellers = IntStream.range(0, 3)
                .mapToObj(seed -> CompletableFuture.runAsync(() -> transfer(seed, done), Thread::startVirtualThread))
                .toList();
        try (OracleDatabase copy = OracleDatabase.create();
                PostgresSession restored = copy.connect()) {
            for (int dumpsWithTransfers = 0;
                    dumpsWithTransfers < 3 && !tellers.getFirst().isDone(); ) {
                run("pg_dump", "--clean", "--if-exists", "--file=" + files.resolve("out.sql"), howdah);
                psql(url(copy), "--file=" + files.resolve("out.sql"));
                List<String> found = restored.run("""
                        SELECT sum(balance), sum(uses) - 2 * (SELECT count(*) FROM lending.receipts),
                            count(*) FILTER (WHERE balance <> (SELECT coalesce(sum(amount), 0) FROM lending.ledger l WHERE l.id = a.id)),
                            sum(uses) > 0
                        FROM lending.accounts a""").rows().getFirst();
                assertThat(found).startsWith("0", "0", "0");
                dumpsWithTransfers += found.getLast().equals("t") ? 1 : 0;
            }
        } finally {
            done.set(true);
            tellers.forEach(CompletableFuture::join);
        }
    }

    /** The lower account comes first, so that no two deadlock. */
    private static void transfer(int seed, AtomicBoolean done) {
        Random random = new Random(seed);
        try (PostgresSession session = cluster.wireSession()) {
            while (!done.get()) {
                session.run("""
                        UPDATE lending.accounts SET balance = balance - %3$d, uses = uses + 1 WHERE id = %1$d;
                        UPDATE lending.accounts SET balance = balance + %3$d, uses = uses + 1 WHERE id = %2$d;
                        INSERT INTO lending.ledger VALUES (%1$d, -%3$d), (%2$d, %3$d);
                        INSERT INTO lending.receipts VALUES (%1$d)""".formatted(random.nextInt(10), random.nextInt(10, 20), random.nextInt(1, 100)));
            }
        }
    }

    /** The schema in order, and the rows in none. Comments are left out, since the two {@code public} differ in owner. */
    private static List<String> contents(String url, String... options) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.addAll(List.of("--no-owner", "--restrict-key=key", url));
        List<String> lines = new ArrayList<>(run("pg_dump", arguments.toArray(String[]::new))
                .lines()
                .filter(line -> !line.isEmpty() && !line.startsWith("--"))
                .toList());
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).startsWith("COPY ")) {
                List<String> rest = lines.subList(i + 1, lines.size());
                rest.subList(0, rest.indexOf("\\.")).sort(null);
            }
        }
        assertThat(lines)
                .contains("CREATE MATERIALIZED VIEW lending.popular AS")
                .anyMatch(line -> line.contains("lowrite"));
        return lines;
    }

    private static String described(String url) throws Exception {
        String commands =
                "d+ lending.*,dt *.*,di *.*,dv *.*,dm *.*,ds *.*,dT *.*,df *.*,da *.*,dp lending.*,ddp,dd,dx,det,dn l*|h*";
        List<String> arguments = new ArrayList<>(List.of("--no-align", "--tuples-only"));
        for (String command : commands.split(",", -1)) {
            arguments.add("--command=\\" + command);
        }
        // A TOAST table is named by an OID.
        return psql(url, arguments.toArray(String[]::new)).replaceAll("(?m)^pg_toast[|].*howdah_user.*\n", "");
    }

    private static List<String> metadata(PostgresSession session) throws SQLException {
        DatabaseMetaData about = session.jdbc().getMetaData();
        String[] kinds = {"TABLE", "PARTITIONED TABLE", "VIEW", "MATERIALIZED VIEW", "SEQUENCE", "INDEX"};
        List<String> seen = new ArrayList<>();
        add(seen, about.getSchemas(null, "h%"), "TABLE_SCHEM");
        add(seen, about.getTables(null, null, "%", kinds), "TABLE_NAME", "TABLE_TYPE", "REMARKS");
        add(seen, about.getColumns(null, null, "members", "%"), "COLUMN_NAME", "TYPE_NAME", "COLUMN_DEF");
        add(seen, about.getColumns(null, null, "%", "colocation%"), "TABLE_NAME");
        add(seen, about.getFunctions(null, null, "%seal%"), "FUNCTION_NAME");
        add(seen, about.getImportedKeys(null, "lending", "loans"), "FK_NAME", "PKCOLUMN_NAME");
        add(seen, about.getIndexInfo(null, "lending", "members", false, true), "INDEX_NAME", "FILTER_CONDITION");
        return seen;
    }

    private static void add(List<String> seen, ResultSet rows, String... columns) throws SQLException {
        while (rows.next()) {
            for (String column : columns) {
                seen.add(rows.getString(column));
            }
        }
    }

    private static String url(OracleDatabase database) {
        return "postgresql://%s:%s@%s:%d/%s"
                .formatted(
                        OracleDatabase.USER,
                        OracleDatabase.PASSWORD,
                        Ports.HOST,
                        database.server().port(),
                        database.name());
    }

    private static void restore(String url, String archive, String... options) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.addAll(List.of("--no-owner", "--dbname=" + url, archive));
        run("pg_restore", arguments.toArray(String[]::new));
    }

    private static String psql(String url, String... options) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.addAll(List.of("--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", url));
        return run("psql", arguments.toArray(String[]::new));
    }

    private static String run(String program, String... arguments) throws Exception {
        Outcome outcome = attempt(program, arguments);
        assertThat(outcome.succeeded()).as(outcome.output()).isTrue();
        return outcome.output();
    }

    private static Outcome attempt(String program, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.addFirst(Servers.BINARIES.client(program).toString());
        return Commands.attempt(command);
    }
}
