package io.howdah.e2e.kubernetes;

import static org.awaitility.Awaitility.await;

import io.howdah.cli.os.Commands.Outcome;
import io.howdah.cli.os.Parallel;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Stands in for the controllers, the kubelet and the DNS of one namespace. It runs the pods that the API server's
 * objects call for as processes, each pod on a loopback address of its own.
 */
final class Kubelet implements AutoCloseable {
    private final Namespace namespace;
    private final Path directory;
    private final Map<String, Pod> pods = new TreeMap<>();
    private Map<String, String> hosts = Map.of();
    private int made;

    Kubelet(Namespace namespace, Path directory) {
        this.namespace = namespace;
        this.directory = directory;
    }

    /** The pod that a Deployment or a StatefulSet would make. */
    static ObjectNode podOf(JsonNode workload, int ordinal) {
        ObjectNode pod = (ObjectNode) workload.at("/spec/template").deepCopy();
        pod.put("apiVersion", "v1").put("kind", "Pod");
        pod.withObject("/metadata").put("name", Namespace.nameOf(workload) + "-" + ordinal);
        if (workload.path("spec").has("serviceName")) {
            pod.withObject("/spec").set("subdomain", workload.at("/spec/serviceName"));
        }
        for (JsonNode claim : workload.at("/spec/volumeClaimTemplates")) {
            String name = Namespace.nameOf(claim);
            ObjectNode volume = pod.withArray("/spec/volumes").addObject().put("name", name);
            volume.putObject("persistentVolumeClaim").put("claimName", name);
        }
        return pod;
    }

    Pod pod(String name) {
        return pods.get(name);
    }

    List<Pod> pods() {
        return List.copyOf(pods.values());
    }

    /** Stops the pods that are no longer wanted, starts the missing ones, and returns when all are ready. */
    void sync() throws IOException, InterruptedException {
        Map<String, JsonNode> wanted = new TreeMap<>();
        for (JsonNode workload : namespace.objects("deployments,statefulsets").values()) {
            IntStream.range(0, workload.at("/spec/replicas").asInt())
                    .mapToObj(ordinal -> podOf(workload, ordinal))
                    .forEach(pod -> wanted.put(Namespace.nameOf(pod), pod));
        }
        for (Pod pod : pods()) {
            if (wanted.remove(pod.name()) == null) {
                pod.terminate();
                pods.remove(pod.name());
            }
        }
        List<Pod> added = wanted.values().stream().map(this::create).toList();
        added.forEach(pod -> pods.put(pod.name(), pod));
        hosts = hosts();
        for (Pod pod : pods()) {
            pod.resolve(hosts);
        }
        Parallel.each(added, Pod::start);
    }

    /** Runs a Helm command, and the hook that it waits for. The output is the hook's, and then Helm's. */
    Outcome withHook(String name, Supplier<Outcome> command) throws IOException, InterruptedException {
        namespace.kubectl("delete", "pod", name, "--ignore-not-found");
        CompletableFuture<Outcome> helm = CompletableFuture.supplyAsync(command, Thread::startVirtualThread);
        Map<String, JsonNode> found = await().atMost(Duration.ofMinutes(2))
                .until(() -> namespace.objects("pods"), all -> all.containsKey("Pod/" + name) || helm.isDone());
        if (!found.containsKey("Pod/" + name)) {
            throw new AssertionError("Helm ran no hook: " + helm.join().output());
        }
        Pod pod = create(found.get("Pod/" + name));
        pod.resolve(hosts);
        Outcome hook = pod.runToEnd();
        String status = "{\"status\": {\"phase\": \"%s\"}}".formatted(hook.succeeded() ? "Succeeded" : "Failed");
        namespace.kubectl("patch", "pod", name, "--subresource=status", "--patch", status);
        return new Outcome(helm.join().status(), hook.output() + helm.join().output());
    }

    @Override
    public void close() throws InterruptedException {
        for (Pod pod : pods.values()) {
            pod.kill();
        }
    }

    private Pod create(JsonNode spec) {
        made++;
        return new Pod(
                spec,
                namespace.name(),
                "127.0.1." + (made + 1),
                directory.resolve(Integer.toString(made)),
                namespace.objects("secrets,configmaps"));
    }

    /** A Service's name leads to the first of its pods, and a headless one names each of its own. */
    private Map<String, String> hosts() {
        Map<String, String> addresses = new HashMap<>();
        for (JsonNode service : namespace.objects("services").values()) {
            String domain = Namespace.nameOf(service) + "." + namespace.name() + ".svc";
            for (Pod pod : pods.values()) {
                if (pod.matches(service.at("/spec/selector"))) {
                    addresses.putIfAbsent(domain, pod.address());
                    if (pod.subdomain().equals(Namespace.nameOf(service))) {
                        addresses.put(pod.name() + "." + domain, pod.address());
                    }
                }
            }
        }
        return addresses;
    }
}
