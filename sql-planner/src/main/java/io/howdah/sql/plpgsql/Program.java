package io.howdah.sql.plpgsql;

import com.google.common.base.Ascii;
import java.util.Optional;

/** The body of a function, a procedure or a DO block. */
public record Program(Code.Line main, Optional<Conflict> conflict) {
    /** What a name means that both a variable and a column have. */
    public enum Conflict {
        ERROR,
        USE_VARIABLE,
        USE_COLUMN
    }

    public static Program parse(String source) {
        BodyReader in = new BodyReader(source);
        Optional<Conflict> conflict = Optional.empty();
        while (in.accept("#")) {
            boolean ofConflicts = in.name().equals("variable_conflict");
            String value = in.name();
            conflict = ofConflicts ? Optional.of(Conflict.valueOf(Ascii.toUpperCase(value))) : conflict;
        }
        Code.Line main = new CodeParser(in).statement();
        if (!(main.code() instanceof Code.Block) || !in.atEnd()) {
            throw in.syntaxError();
        }
        return new Program(main, conflict);
    }
}
