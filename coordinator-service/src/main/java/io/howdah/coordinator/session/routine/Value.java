package io.howdah.coordinator.session.routine;

import io.howdah.coordinator.execution.Argument;
import io.howdah.model.RecordText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** @param text PostgreSQL's; null for NULL */
record Value(Type type, @Nullable String text) {
    static Value ofRow(Type type, List<Value> fields) {
        return new Value(type, RecordText.of(texts(fields)));
    }

    static List<@Nullable String> texts(List<Value> values) {
        List<@Nullable String> texts = new ArrayList<>(values.size());
        values.forEach(value -> texts.add(value.text));
        return texts;
    }

    /** Those of a NULL row are all NULL. */
    List<Value> fields() {
        List<Type.Field> known = type.knownFields();
        List<@Nullable String> texts = text == null ? List.of() : RecordText.fields(text);
        List<Value> values = new ArrayList<>(known.size());
        for (int i = 0; i < known.size(); i++) {
            values.add(new Value(known.get(i).type(), i < texts.size() ? texts.get(i) : null));
        }
        return values;
    }

    boolean isTrue() {
        return "t".equals(text);
    }

    Argument asArgument() {
        return new Argument((int) type.oid(), shape -> text);
    }
}
