package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.foreign.ForeignServers.Mapping;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.util.LinkedHashSet;
import java.util.Set;

/** CREATE, ALTER and DROP of a SERVER or a USER MAPPING. Their text never goes to PostgreSQL, which might log it. */
final class ServerStatement {
    private static final String WRAPPER = "postgres_fdw";

    private final Links links;
    private final Tokens tokens;
    private final Words words;
    private final ForeignServers servers;

    ServerStatement(Links links, Tokens tokens, ForeignServers servers) {
        this.links = links;
        this.tokens = tokens;
        this.words = new Words(tokens, 0);
        this.servers = servers;
    }

    void run() {
        try {
            if (words.accept("create", "server")) {
                createServer();
            } else if (words.accept("alter", "server")) {
                alterServer();
            } else if (words.accept("drop", "server")) {
                dropServers();
            } else {
                mapping();
            }
        } catch (SqlError e) {
            // The usual message quotes the token, which may be a password.
            throw e.is(SqlState.SYNTAX_ERROR) && tokens.contains("options") ? e.withMessage("syntax error") : e;
        }
    }

    private void createServer() {
        boolean ifNotExists = words.accept("if", "not", "exists");
        String name = words.name();
        skipLabel("type");
        skipLabel("version");
        words.expect("foreign", "data", "wrapper");
        String wrapper = words.name();
        OptionList options = finalOptions(false);
        if (!wrapper.equals(WRAPPER)) {
            throw new SqlError(SqlState.UNDEFINED_OBJECT, "foreign-data wrapper \"" + wrapper + "\" does not exist")
                    .withHint("Segments are PostgreSQL servers. Write " + WRAPPER + ", which need not be installed.");
        }
        servers.create(name, options, ifNotExists);
    }

    private void alterServer() {
        String name = words.name();
        if (words.accept("rename", "to")) {
            String newName = words.name();
            words.expectEnd();
            servers.rename(name, newName);
        } else if (words.accept("owner", "to")) {
            requireUser();
            words.expectEnd();
            servers.alter(name, OptionList.NONE);
        } else {
            if (words.atEnd()) {
                throw words.syntaxError();
            }
            skipLabel("version");
            servers.alter(name, finalOptions(true));
        }
    }

    private void dropServers() {
        boolean ifExists = words.accept("if", "exists");
        Set<String> names = new LinkedHashSet<>();
        do {
            names.add(words.name());
        } while (words.accept(","));
        boolean cascade = !words.accept("restrict") && words.accept("cascade");
        words.expectEnd();
        names.forEach(name -> servers.drop(name, ifExists, cascade));
    }

    private void mapping() {
        words.moveTo(3);
        boolean creates = tokens.is(0, "create");
        boolean drops = tokens.is(0, "drop");
        boolean lenient = creates ? words.accept("if", "not", "exists") : drops && words.accept("if", "exists");
        words.expect("for");
        boolean isPublic = words.accept("public");
        if (!isPublic) {
            requireUser();
        }
        words.expect("server");
        Mapping mapping = new Mapping(words.name(), isPublic);
        if (creates) {
            servers.createMapping(mapping, finalOptions(false), lenient);
        } else if (drops) {
            words.expectEnd();
            servers.dropMapping(mapping, lenient);
        } else if (words.peek("options")) {
            servers.alterMapping(mapping, finalOptions(true));
        } else {
            throw words.syntaxError();
        }
    }

    /** Reads a role, which must be the one that all users' SQL runs as. */
    private void requireUser() {
        boolean keyword = tokens.isAny(words.position(), "user", "current_user", "current_role", "session_user");
        String role = words.name();
        if (!keyword
                && !links.query(Server.CATALOG, "SELECT current_user = $1::name", role)
                        .getFirst()
                        .flag(0)) {
            throw new SqlError(SqlState.UNDEFINED_OBJECT, "role \"" + role + "\" does not exist")
                    .withHint("All SQL runs as one role. Write CURRENT_USER.");
        }
    }

    /** A server's TYPE and VERSION mean nothing to postgres_fdw either. */
    private void skipLabel(String keyword) {
        if (words.accept(keyword) && !words.accept("null")) {
            OptionList.string(tokens, words);
        }
    }

    private OptionList finalOptions(boolean altering) {
        OptionList options = OptionList.parse(tokens, words, altering);
        words.expectEnd();
        return options;
    }
}
