package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.foreign.UserMappings.Mapping;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.PasswordCipher;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.util.LinkedHashSet;
import java.util.Set;

/** The statements on a SERVER or a USER MAPPING. Their text never goes to PostgreSQL, which might log it. */
final class ServerStatement {
    private static final String WRAPPER = "postgres_fdw";

    private final Links links;
    private final Tokens tokens;
    private final Words words;
    private final ForeignServers servers;
    private final UserMappings mappings;

    ServerStatement(Transaction transaction, Tokens tokens, PasswordCipher passwords) {
        this.links = transaction.links();
        this.tokens = tokens;
        this.words = new Words(tokens, 0);
        this.servers = new ForeignServers(transaction);
        this.mappings = new UserMappings(transaction, passwords);
    }

    static boolean isGrant(Tokens tokens) {
        return tokens.isAny(0, "grant", "revoke") && tokens.contains("on", "foreign", "server");
    }

    void run() {
        try {
            if (words.accept("create", "server")) {
                createServer();
            } else if (words.accept("alter", "server")) {
                alterServer();
            } else if (words.accept("drop", "server")) {
                dropServers();
            } else if (isGrant(tokens)) {
                grant();
            } else {
                mapping();
            }
        } catch (SqlError e) {
            // The usual message quotes the token, which may be a password.
            boolean quotes =
                    e.is(SqlState.SYNTAX_ERROR) && !e.fields().message().endsWith("requires a Boolean value");
            throw quotes && tokens.contains("options") ? e.withMessage("syntax error") : e;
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
            requireRole();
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
        String role = role();
        words.expect("server");
        Mapping mapping = new Mapping(words.name(), role);
        if (creates) {
            mappings.create(mapping, finalOptions(false), lenient);
        } else if (drops) {
            words.expectEnd();
            mappings.drop(mapping, lenient);
        } else if (words.peek("options")) {
            mappings.alter(mapping, finalOptions(true));
        } else {
            throw words.syntaxError();
        }
    }

    /** USAGE lets a role define tables and mappings, which only the admin token does. So it is checked and not kept. */
    private void grant() {
        boolean grants = words.accept("grant");
        if (!grants) {
            words.expect("revoke");
            words.accept("grant", "option", "for");
        }
        if (!words.accept("usage") && !words.accept("all", "privileges")) {
            words.expect("all");
        }
        words.expect("on", "foreign", "server");
        do {
            servers.alter(words.name(), OptionList.NONE);
        } while (words.accept(","));
        words.expect(grants ? "to" : "from");
        do {
            if (!words.accept("public")) {
                requireRole();
            }
        } while (words.accept(","));
        if (grants) {
            words.accept("with", "grant", "option");
        } else if (!words.accept("restrict")) {
            words.accept("cascade");
        }
        words.expectEnd();
    }

    private String role() {
        if (words.accept("session_user")) {
            return links.session().loginRole();
        }
        boolean current = tokens.isAny(words.position(), "user", "current_user", "current_role");
        String name = words.name();
        return current ? links.session().currentRole() : name;
    }

    private void requireRole() {
        String role = role();
        if (links.query(Server.CATALOG, "SELECT FROM pg_catalog.pg_roles WHERE rolname = $1", role)
                .isEmpty()) {
            throw new SqlError(SqlState.UNDEFINED_OBJECT, "role \"" + role + "\" does not exist");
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
