package io.howdah.cli.backup;

import io.howdah.cli.cluster.ClusterSpec;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a backup holds beside its servers' directories. It is written last, so a backup that has one is whole.
 *
 * @param targets the LSN that each server is to be recovered to, by its name
 * @param settings the text of the cluster's {@code howdah.properties}
 */
record Manifest(ClusterSpec cluster, Map<String, String> targets, String settings) {
    private static final String FILE = "backup.json";
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.INDENT_OUTPUT)
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .build();

    static Manifest read(Path backup) throws IOException {
        Path file = backup.resolve(FILE);
        try {
            JsonNode stored = JSON.readTree(Files.readString(file));
            ClusterSpec.upgrade(stored.path("cluster"));
            return JSON.treeToValue(stored, Manifest.class);
        } catch (NoSuchFileException e) {
            throw new Failure(backup + " is not a finished backup: it has no " + FILE);
        } catch (JacksonException e) {
            throw new Failure("could not read " + file + ": " + e.getOriginalMessage());
        }
    }

    void write(Path backup) throws IOException {
        PrivateFiles.write(backup.resolve(FILE), JSON.writeValueAsString(this) + "\n");
    }

    String target(String server) {
        String lsn = targets.get(server);
        if (lsn == null || !lsn.matches("\\p{XDigit}+/\\p{XDigit}+")) {
            throw new Failure(FILE + " has no recovery target for " + server);
        }
        return lsn;
    }
}
