package io.howdah.e2e.kubernetes;

import io.howdah.e2e.harness.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the Dockerfile says of one of Howdah's images. */
final class Image {
    private Image() {}

    /** The image's entry point, with this JVM, and with the jar where the Dockerfile would copy it from. */
    static List<String> entryPoint(String image) throws IOException {
        String target = image.replaceAll(".*/|:.*", "");
        Matcher stage = Pattern.compile(
                        "(?s) AS " + target + "\n.*? /src/(\\S+/([^/\\s]+\\.jar)) (\\S+)\n.*?ENTRYPOINT ([^\n]+)")
                .matcher(Files.readString(Servers.CHECKOUT.resolve("Dockerfile")));
        if (!stage.find()) {
            throw new AssertionError("the Dockerfile does not build " + image);
        }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String installed = stage.group(3) + stage.group(2);
        String built = Servers.CHECKOUT.resolve(stage.group(1)).toString();
        return Namespace.JSON
                .readTree(stage.group(4))
                .valueStream()
                .map(word ->
                        word.asString().equals("java") ? java : word.asString().replace(installed, built))
                .toList();
    }
}
