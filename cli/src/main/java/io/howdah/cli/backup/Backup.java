package io.howdah.cli.backup;

import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.LocalCluster;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Parallel;
import io.howdah.cli.os.PrivateFiles;
import io.howdah.cli.postgres.PostgresBinaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.file.PathUtils;
import tools.jackson.databind.JsonNode;

/** Backs up a running local cluster: each server's files, then a restore point, then the log that leads up to it. */
public record Backup(ClusterHome home, LocalCluster cluster, PostgresBinaries binaries) {
    /** A failure leaves the directory empty. */
    public void writeTo(Path directory) throws IOException, InterruptedException {
        Path baseBackup = binaries.program("pg_basebackup");
        if (Files.exists(directory) && !(Files.isDirectory(directory) && PathUtils.isEmptyDirectory(directory))) {
            throw new Failure(directory + " is not an empty directory", "Give each backup one of its own.");
        }
        // This finds a server that is down or a stranger before anything is copied.
        restorePoint();
        PrivateFiles.createDirectories(directory);
        List<ServerCopy> copies = new ArrayList<>();
        try {
            for (LocalCluster.Node node : cluster.nodes()) {
                copies.add(ServerCopy.start(node.postgres().spec(), directory));
            }
            Parallel.each(copies, copy -> copy.copyFiles(baseBackup));
            Map<String, String> targets = restorePoint();
            Parallel.each(copies, ServerCopy::copyLog);
            String settings = Files.exists(home.settingsFile()) ? Files.readString(home.settingsFile()) : "";
            new Manifest(cluster.spec(), targets, settings).write(directory);
        } catch (IOException | RuntimeException e) {
            PathUtils.cleanDirectory(directory);
            throw e;
        } finally {
            Parallel.each(copies, ServerCopy::close);
        }
    }

    private Map<String, String> restorePoint() {
        Map<String, String> targets = new TreeMap<>();
        for (JsonNode target :
                cluster.admin().post("/v1/restore-points", Map.of()).path("items")) {
            targets.put(
                    target.required("server").asString(), target.required("lsn").asString());
        }
        List<String> local = cluster.spec().servers().stream().sorted().toList();
        if (!local.equals(List.copyOf(targets.keySet()))) {
            throw new Failure(
                    "the cluster's servers are " + targets.keySet() + ", and this machine's are " + local,
                    local.containsAll(targets.keySet())
                            ? "Run `howdah up` to add the rest again, or `howdah up --workers N` to drop the last ones."
                            : "Back up each server with its own tools, and use `howdah restore-point`.");
        }
        return targets;
    }
}
