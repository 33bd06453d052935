package io.howdah.coordinator.frontend.rest.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.swagger.v3.oas.annotations.Hidden;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.http.CacheControl;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.util.DigestUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/**
 * Serves the ES modules of the console's editor from their jars. They import each other by npm's names, which a browser
 * resolves only by an inline import map. The console's policy allows nothing inline, so the names become paths here.
 */
@Hidden
@RestController
final class ConsoleLibraries {
    private static final MediaType JAVASCRIPT = new MediaType("text", "javascript", UTF_8);
    private static final Pattern IMPORT =
            Pattern.compile("^((?:import|export) .* from )['\"](?:@([\\w-]+)/)?([\\w-]+)['\"]", Pattern.MULTILINE);

    private static final Map<String, Library> LIBRARIES = Map.ofEntries(
            Map.entry("codemirror-autocomplete", Library.webJar("codemirror__autocomplete", "dist/index.js")),
            Map.entry("codemirror-commands", Library.webJar("codemirror__commands", "dist/index.js")),
            Map.entry(
                    "codemirror-lang-sql",
                    new Library("org.mvnpm.at.codemirror", "lang-sql", "_static", "dist/index.js")),
            Map.entry("codemirror-language", Library.webJar("codemirror__language", "dist/index.js")),
            Map.entry("codemirror-state", Library.webJar("codemirror__state", "dist/index.js")),
            Map.entry("codemirror-view", Library.webJar("codemirror__view", "dist/index.js")),
            Map.entry("crelt", Library.webJar("crelt", "index.js")),
            Map.entry("lezer-common", Library.webJar("lezer__common", "dist/index.js")),
            Map.entry("lezer-highlight", Library.webJar("lezer__highlight", "dist/index.js")),
            Map.entry("lezer-lr", Library.webJar("lezer__lr", "dist/index.js")),
            Map.entry("marijn-find-cluster-break", Library.webJar("marijn__find-cluster-break", "src/index.js")),
            Map.entry("style-mod", Library.webJar("style-mod", "src/style-mod.js")),
            Map.entry("w3c-keyname", Library.webJar("w3c-keyname", "index.js")));

    private final Map<Library, ResponseEntity<String>> replies = new ConcurrentHashMap<>();

    private record Library(String group, String artifact, String root, String file) {
        static Library webJar(String artifact, String file) {
            return new Library("org.webjars.npm", artifact, "webjars", file);
        }

        String read() {
            try {
                String version = PropertiesLoaderUtils.loadProperties(
                                resource("maven", group, artifact, "pom.properties"))
                        .getProperty("version");
                return resource("resources", root, artifact, version, file).getContentAsString(UTF_8);
            } catch (IOException e) {
                throw new IllegalStateException("the coordinator lacks the jar of " + artifact, e);
            }
        }

        private static Resource resource(String... path) {
            return new ClassPathResource("META-INF/" + String.join("/", path), Library.class.getClassLoader());
        }
    }

    @GetMapping("/console/lib/{name}.js")
    ResponseEntity<String> library(@PathVariable String name) {
        Library library = LIBRARIES.get(name);
        return library == null ? ResponseEntity.notFound().build() : replies.computeIfAbsent(library, this::reply);
    }

    private ResponseEntity<String> reply(Library library) {
        String script = IMPORT.matcher(library.read())
                .replaceAll(found -> found.group(2) == null ? "$1'./$3.js'" : "$1'./$2-$3.js'");
        return ResponseEntity.ok()
                .contentType(JAVASCRIPT)
                .cacheControl(CacheControl.noCache())
                .eTag(DigestUtils.md5DigestAsHex(script.getBytes(UTF_8)))
                .body(script);
    }
}
