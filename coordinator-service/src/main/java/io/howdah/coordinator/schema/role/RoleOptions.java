package io.howdah.coordinator.schema.role;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.ScramVerifier;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The options of CREATE ROLE or ALTER ROLE, apart by where each goes. No server gets a password. */
final class RoleOptions {
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Those that every server's role has. */
    final List<String> attributes = new ArrayList<>();

    /** Values for the columns of {@code howdah.login}. */
    final Map<String, @Nullable String> kept = new LinkedHashMap<>();

    /** GRANT statements for IN ROLE, ROLE and ADMIN. */
    final List<String> grants = new ArrayList<>();

    /** All of them but for a password's value, so that PostgreSQL can say whether the user may give them. */
    final List<String> asked = new ArrayList<>();

    private final Tokens tokens;
    private final Words words;
    private final String role;
    private final Set<String> seen = new HashSet<>();

    RoleOptions(Tokens tokens, int from, String role) {
        this.tokens = tokens;
        this.words = new Words(tokens, from);
        this.role = role;
        words.accept("with");
        while (!words.atEnd()) {
            int start = words.position();
            String option = read();
            if (!seen.add(option)) {
                throw new SqlError(SqlState.SYNTAX_ERROR, "conflicting or redundant options");
            }
            asked.add(option.equals("password") ? "PASSWORD NULL" : tokens.text(start, words.position()));
        }
    }

    boolean has(String option) {
        return seen.contains(option);
    }

    /** Returns the option's name. */
    private String read() {
        if (words.accept("password") || words.accept("encrypted", "password")) {
            kept.put("verifier", words.accept("null") ? null : verifier(string()));
            return "password";
        }
        if (words.accept("valid", "until")) {
            kept.put("valid_until", string());
            return "valid until";
        }
        if (words.accept("connection", "limit")) {
            kept.put("connection_limit", limit());
            return "connection limit";
        }
        if (tokens.is(0, "create")) {
            String own = Quote.name(role);
            if (words.accept("in", "role") || words.accept("in", "group")) {
                grants.add("GRANT " + roles() + " TO " + own);
                return "in role";
            }
            boolean admins = words.accept("admin");
            if (admins || words.accept("role") || words.accept("user")) {
                grants.add("GRANT " + own + " TO " + roles() + (admins ? " WITH ADMIN OPTION" : ""));
                return admins ? "admin" : "role";
            }
        }
        return flag();
    }

    private String flag() {
        if (!tokens.isName(words.position())) {
            // The token may be a part of a password.
            throw new SqlError(SqlState.SYNTAX_ERROR, "syntax error in a role's options");
        }
        String word = words.name();
        boolean on = !word.startsWith("no");
        String option = on ? word : word.substring(2);
        switch (option) {
            case "login", "inherit", "createrole" -> attributes.add(word);
            case "createdb" -> kept.put("creates_databases", Boolean.toString(on));
            case "superuser", "replication", "bypassrls" -> {
                if (on) {
                    throw new SqlError(
                                    SqlState.INSUFFICIENT_PRIVILEGE,
                                    "permission denied to give a role the " + Ascii.toUpperCase(option) + " attribute")
                            .withHint(
                                    "No role can have it. Make the role a member of the tables' owner, or give it a policy.");
                }
            }
            default ->
                throw new SqlError(
                        SqlState.SYNTAX_ERROR,
                        has("password") ? "unrecognized role option" : "unrecognized role option \"" + word + "\"");
        }
        return option;
    }

    private String string() {
        int at = words.position();
        if (!tokens.isString(at)) {
            throw new SqlError(SqlState.SYNTAX_ERROR, "syntax error: a role's option needs a string in single quotes");
        }
        words.moveTo(at + 1);
        return tokens.content(at);
    }

    private String limit() {
        String sign = words.accept("-") ? "-" : "";
        Integer limit = Ints.tryParse(sign + tokens.text(words.position()));
        if (limit == null) {
            throw words.syntaxError();
        }
        if (limit < -1) {
            throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "invalid connection limit: " + limit);
        }
        words.moveTo(words.position() + 1);
        return limit.toString();
    }

    private String roles() {
        int from = words.position();
        do {
            words.name();
        } while (words.accept(","));
        return tokens.text(from, words.position());
    }

    private @Nullable String verifier(String password) {
        if (role.equals("admin") || role.equals("query")) {
            throw SqlError.unsupported(
                    "role \"" + role + "\" cannot have a password",
                    "That login is a token's. Give the role another name.");
        }
        if (password.matches("md5\\p{XDigit}{32}")) {
            throw SqlError.unsupported(
                    "a password cannot be given as an MD5 hash", "Give the password itself, or its SCRAM verifier.");
        }
        byte[] salt = new byte[16];
        RANDOM.nextBytes(salt);
        return password.isEmpty()
                ? null
                : ScramVerifier.parse(password)
                        .orElseGet(() -> new ScramVerifier(password, salt))
                        .stored();
    }
}
