package io.howdah.planner;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.howdah.model.Placement;
import io.howdah.planner.plan.Plan;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Routine;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a real catalog told the planner, by question. {@code PlanRecordingTest}, in the coordinator, writes the file. */
public final class CatalogAnswers {
    private static final JsonMapper JSON = JsonMapper.builder()
            .addMixIn(Placement.class, Typed.class)
            .changeDefaultVisibility(visible -> visible.withIsGetterVisibility(Visibility.NONE))
            .build();

    private final SortedMap<String, JsonNode> answers = new TreeMap<>();

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    private interface Typed {}

    static CatalogAnswers read(Path file) {
        CatalogAnswers read = new CatalogAnswers();
        read.answers.putAll(JSON.readValue(file, new TypeReference<Map<String, JsonNode>>() {}));
        return read;
    }

    /** One line for each answer, so that a new recording reads as a diff. */
    public void write(Path file) throws IOException {
        Files.writeString(
                file,
                answers.entrySet().stream()
                        .map(answer -> JSON.writeValueAsString(answer.getKey()) + ": " + answer.getValue())
                        .collect(Collectors.joining(",\n", "{\n", "\n}\n")));
    }

    /** Plans a statement with a real catalog, and keeps what that says. */
    public Plan record(String statement, String canonical, Catalog real) {
        answers.put(statement, JSON.valueToTree(canonical));
        return plan(canonical, (proxy, method, arguments) -> {
            try {
                Object answer = method.invoke(real, arguments);
                answers.put(question(method, arguments), JSON.valueToTree(answer));
                return answer;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    Plan replay(String statement) {
        return plan(
                answer(statement).asString(),
                (proxy, method, arguments) -> JSON.treeToValue(
                        answer(question(method, arguments)), JSON.constructType(method.getGenericReturnType())));
    }

    private JsonNode answer(String question) {
        assertThat(answers.containsKey(question))
                .as("an answer to %s; see \"Plan files\" in docs/testing.md", question)
                .isTrue();
        return answers.get(question);
    }

    private static Plan plan(String canonical, InvocationHandler catalog) {
        Object proxy = Proxy.newProxyInstance(Catalog.class.getClassLoader(), new Class<?>[] {Catalog.class}, catalog);
        return Planner.plan(
                canonical,
                (Catalog) proxy,
                new PlannerOptions(0, true, false, false, false, PlannerOptions.Caller.CLIENT, Set.of()));
    }

    private static String question(Method method, Object[] arguments) {
        return Stream.ofNullable(arguments)
                .flatMap(Stream::of)
                .map(argument -> switch (argument) {
                    case Query query -> PlanText.sql(SqlWriter.whole(query));
                    case Relation relation -> relation.sql();
                    case Routine routine -> routine.sql();
                    default -> argument.toString();
                })
                .collect(Collectors.joining(", ", method.getName() + "(", ")"));
    }
}
