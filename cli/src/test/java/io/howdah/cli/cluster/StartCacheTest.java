package io.howdah.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartCacheTest {
    @TempDir
    Path folder;

    @Test
    void aCacheIsUsedOnceAServiceThatWasReadyHasWrittenAllOfIt() throws IOException {
        StartCache cache = new StartCache(folder, "one");
        List<String> recording = cache.options(true);
        Path draft = Files.writeString(draft(recording), "classes");
        assertThat(cache.options(false)).as("it never became ready").isEmpty();

        StartCache.noteReady(recording);
        Path config = Files.createFile(Path.of(draft + ".config"));
        assertThat(cache.options(false)).as("it is still writing").isEmpty();

        Files.delete(config);
        assertThat(cache.options(false)).contains("-XX:AOTCache=" + folder.resolve("one"));
        assertThat(folder.resolve("one")).hasContent("classes");
    }

    @Test
    void aLaterBuildDropsTheCacheAndRecordsItsSecondStart() throws IOException {
        Files.createFile(folder.resolve("one"));
        StartCache cache = new StartCache(folder, "two");

        assertThat(cache.options(true)).isEmpty();
        assertThat(folder.resolve("one")).doesNotExist();
        assertThat(StartCache.isRecording(cache.options(true))).isTrue();
    }

    @Test
    void itGivesUpIfNoRecordingSucceeds() {
        StartCache cache = new StartCache(folder, "one");

        assertThat(Stream.generate(() -> cache.options(true)).limit(9).filter(StartCache::isRecording))
                .hasSize(4);
    }

    @Test
    void aFolderThatCannotBeMadeMeansNoCache() throws IOException {
        assertThat(new StartCache(Files.createFile(folder.resolve("file")), "one").options(true))
                .isEmpty();
    }

    private static Path draft(List<String> options) {
        return Path.of(options.getFirst().substring(options.getFirst().indexOf('=') + 1));
    }
}
