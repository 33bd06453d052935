package io.howdah.e2e.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.cli.os.Commands.Outcome;
import io.howdah.cli.postgres.HowdahDatabase;
import io.howdah.cli.postgres.ServerSpec;
import io.howdah.e2e.cli.Release;
import io.howdah.e2e.harness.Servers;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The chart and the kustomize base, as an API server sees them. */
class ChartIT {
    private static final String WORKLOADS = "deployments,statefulsets";
    private static final String WORKERS = "StatefulSet/howdah-worker";
    private static final String EXISTING =
            "existingServers.enabled=true,existingServers.caSecret=servers,existingServers.catalog=jdbc:postgresql://c/howdah";
    private static final String OPERATOR = "cloudNativePG.enabled=true,cloudNativePG.image=postgresql:18.1";
    private static final String TWO_SERVERS =
            "existingServers.workers={jdbc:postgresql://a/howdah,jdbc:postgresql://b/howdah}";

    @AutoClose
    private static ApiServer api;

    @BeforeAll
    static void start() throws Exception {
        api = ApiServer.start();
        api.define("postgresql.cnpg.io", "Cluster");
        api.define("postgresql.cnpg.io", "FailoverQuorum");
    }

    @Test
    void addingAWorkerChangesNoSecretAndRestartsNoPod() {
        Namespace namespace = api.namespace("bundled");
        namespace.release();
        Map<String, Map<String, String>> secrets = namespace.secrets();
        Map<String, JsonNode> before = namespace.objects(WORKLOADS);

        namespace.release("worker.replicas=3");

        Map<String, JsonNode> after = namespace.objects(WORKLOADS);
        assertThat(namespace.secrets()).hasSize(3).isEqualTo(secrets);
        assertThat(after.get(WORKERS).at("/spec/replicas").asInt()).isEqualTo(3);
        assertThat(after)
                .containsOnlyKeys("Deployment/howdah-coordinator", "StatefulSet/howdah-catalog", WORKERS)
                .allSatisfy((name, workload) -> assertThat(workload.at("/spec/template"))
                        .isEqualTo(before.get(name).at("/spec/template")));
        assertThat(after.get(WORKERS)
                        .at("/spec/persistentVolumeClaimRetentionPolicy/whenScaled")
                        .asString())
                .isEqualTo("Retain");
        assertPodsAreAdmitted(namespace);
        assertThat(namespace
                        .tryRelease("worker.replicas=2", EXISTING, TWO_SERVERS)
                        .output())
                .contains("existingServers.enabled cannot change");
    }

    @Test
    void aChangeToTheServersFilesRestartsThem() {
        Namespace namespace = api.namespace("files");
        namespace.release("existingSecret=mine,tls.existingSecret=mine");
        Map<String, JsonNode> before = namespace.objects("statefulsets");

        // This changes pg_hba.conf, as a new release may.
        namespace.release("tls.enabled=false");

        String annotations = "/spec/template/metadata/annotations";
        assertThat(namespace.objects("statefulsets"))
                .hasSize(2)
                .allSatisfy((name, servers) -> assertThat(servers.at(annotations))
                        .isNotEqualTo(before.get(name).at(annotations)));
    }

    @Test
    void passwordsAndTheAuthorityOutliveANewNameAndAnUninstall() throws Exception {
        Namespace namespace = api.namespace("lasting");
        namespace.release();
        Map<String, Map<String, String>> before = namespace.secrets();

        namespace.release("tls.extraNames={db.example.com}");

        X509Certificate certificate =
                certificate(namespace.secrets().get("howdah-tls").get("tls.crt"));
        certificate.verify(certificate(before.get("howdah-tls").get("ca.crt")).getPublicKey());
        assertThat(certificate.getSubjectAlternativeNames()).contains(List.of(2, "db.example.com"));

        ApiServer.succeeded(namespace.helm("uninstall", "howdah"));
        namespace.release();

        assertThat(namespace.secrets())
                .containsEntry("howdah", before.get("howdah"))
                .containsEntry("howdah-ca", before.get("howdah-ca"));
    }

    @Test
    void renderingAgainChangesNoSecret() throws Exception {
        Namespace namespace = api.namespace("rendered");
        String manifest = namespace.render();
        assertThat(namespace.render()).isEqualTo(manifest);
        namespace.apply(manifest);
        StringBuilder log = new StringBuilder();
        new HookJobs(namespace).runNew(log);
        Map<String, Map<String, String>> before = namespace.secrets();
        assertThat(before).as(log.toString()).containsOnlyKeys("howdah", "howdah-ca", "howdah-tls");
        assertThat(before.get("howdah").values()).hasSize(5).doesNotHaveDuplicates();

        namespace.apply(namespace.render("images.tag=next"));

        assertThat(new HookJobs(namespace).runNew(log)).isTrue();
        assertThat(namespace.secrets()).isEqualTo(before);
        assertThat(log).doesNotContain(before.get("howdah").values());
        assertThat(namespace.objects("jobs").values()).hasSize(2).allSatisfy(job -> {
            assertThat(job.at("/status/conditions").findValuesAsString("type")).contains("Complete");
            namespace.apply(Kubelet.podOf(job, 0).toString(), "--dry-run=server");
        });
        assertThat(namespace.objects("roles").get("Role/howdah-secrets").path("rules"))
                .singleElement()
                .satisfies(
                        rule -> assertThat(strings(rule.path("resourceNames"))).hasSameElementsAs(before.keySet()));
    }

    @Test
    void aReleaseOfTheFirstChartKeepsItsSecrets(@TempDir Path sources) throws Exception {
        new Release("fdbeb1e", 1).unpack(sources, "helm");
        Namespace namespace = api.namespace("first");
        ApiServer.succeeded(namespace.helm(
                "install", "howdah", sources.resolve("helm/howdah").toString()));
        Map<String, Map<String, String>> before = namespace.secrets();
        assertThat(namespace
                        .helm("upgrade", "--reuse-values", "howdah", "helm/howdah")
                        .output())
                .contains("Use --reset-then-reuse-values");

        namespace.release();

        assertThat(namespace.secrets()).hasSize(3).isEqualTo(before);
        Map<String, JsonNode> objects = namespace.objects("secrets");
        before.keySet().forEach(name -> assertIsKept(objects.get("Secret/" + name)));

        namespace.release("tls.extraNames={db.example.com}");

        X509Certificate renewed =
                certificate(namespace.secrets().get("howdah-tls").get("tls.crt"));
        renewed.verify(certificate(before.get("howdah-ca").get("tls.crt")).getPublicKey());
        assertThat(renewed.getSubjectAlternativeNames()).contains(List.of(2, "db.example.com"));
    }

    @Test
    void cloudNativePgClustersAreSynchronousAndOutliveTheirWorkers() throws Exception {
        Namespace namespace = api.namespace("operated");

        namespace.release(OPERATOR, "cloudNativePG.spec.walStorage.size=5Gi");

        Map<String, JsonNode> clusters = namespace.objects("clusters");
        Map<String, Map<String, String>> secrets = namespace.secrets();
        Map<String, JsonNode> objects = namespace.objects(WORKLOADS + ",networkpolicies");
        assertThat(clusters)
                .containsOnlyKeys("Cluster/howdah-catalog", "Cluster/howdah-worker-0", "Cluster/howdah-worker-1");
        for (JsonNode cluster : clusters.values()) {
            assertIsKept(cluster);
            assertLosesNoCommit(cluster);
            assertThat(cluster.at("/spec/walStorage/size").asString()).isEqualTo("5Gi");
            JsonNode policy = objects.get("NetworkPolicy/" + Namespace.nameOf(cluster));
            assertIsKept(policy);
            JsonNode replication = policy.at("/spec/ingress/1");
            assertThat(replication.findValuesAsString("port")).containsExactly("5432", "8000");
            assertThat(replication.findValuesAsString("cnpg.io/cluster")).containsExactly(Namespace.nameOf(cluster));
            assertThat(replication.findValuesAsString("app.kubernetes.io/name")).containsExactly("cloudnative-pg");
        }
        assertThat(objects).doesNotContainKey("StatefulSet/howdah-catalog");
        assertThat(objects.get(WORKERS).findValuesAsString("value"))
                .contains("jdbc:postgresql://$(POD_NAME)-rw.$(POD_NAMESPACE).svc:5432/howdah");
        assertThat(objects.get("Deployment/howdah-coordinator").findValuesAsString("value"))
                .contains("jdbc:postgresql://howdah-catalog-rw.$(POD_NAMESPACE).svc:5432/howdah");
        assertThat(certificate(secrets.get("howdah-tls").get("tls.crt")).getSubjectAlternativeNames())
                .contains(List.of(2, "*.operated.svc"));
        assertPodsAreAdmitted(namespace);
        assertThat(namespace.tryRelease("cloudNativePG.enabled=false").output())
                .contains("cloudNativePG.enabled cannot change");

        // No coordinator is there for the hook that retires a worker.
        ApiServer.succeeded(namespace.helm(
                "upgrade", "--reuse-values", "--no-hooks", "--set=worker.replicas=1", "howdah", "helm/howdah"));
        assertThat(namespace.objects(WORKLOADS).get(WORKERS).at("/spec/template"))
                .isEqualTo(objects.get(WORKERS).at("/spec/template"));
        ApiServer.succeeded(namespace.helm("uninstall", "howdah"));

        assertThat(namespace.objects("clusters")).isEqualTo(clusters);
        assertThat(namespace.secrets()).isEqualTo(secrets);
    }

    @Test
    void aCloudNativePgClustersBootstrapPreparesARealServer() throws Exception {
        Namespace namespace = api.namespace("bootstrapped");
        // Spring drops the line break at the end of a secret's file.
        namespace.apply("""
                apiVersion: v1
                kind: Secret
                metadata: {name: mine}
                stringData: {user-password: "it's\\n", system-password: 'a\\b&c'}
                """);
        namespace.release(OPERATOR, "existingSecret=mine");
        JsonNode cluster = namespace.objects("clusters").get("Cluster/howdah-catalog");
        assertThat(namespace
                        .secrets()
                        .get(cluster.at("/spec/bootstrap/initdb/secret/name").asString()))
                .containsEntry("username", "howdah_system")
                .containsEntry("password", "a\\b&c");

        try (OperatedServer server = new OperatedServer(namespace, cluster)) {
            server.bootstrap();

            try (Connection user = server.connect("howdah", "howdah_user", "it's")) {
                user.createStatement().execute("CREATE TABLE public.t (a int)");
            }
            try (Connection system = server.connect("howdah", "howdah_system", "a\\b&c")) {
                system.createStatement()
                        .execute("SET session_replication_role = replica; CREATE ROLE alice LOGIN PASSWORD 'a'");
            }
            assertThatThrownBy(() -> server.connect("howdah", "alice", "a"))
                    .hasMessageContaining("pg_hba.conf rejects");
        }
    }

    @Test
    void refusesACloudNativePgWithoutAFailoverQuorum() {
        Outcome outcome = api.attempt(
                "",
                List.of(
                        "helm",
                        "template",
                        "helm/howdah",
                        "--api-versions=postgresql.cnpg.io/v1/Cluster",
                        "--set=" + OPERATOR));

        assertThat(outcome.succeeded()).isFalse();
        assertThat(outcome.output()).contains("could promote a standby that lacks a commit");
    }

    @Test
    void installsAndUpgradesOnExistingServersWithEveryOption() {
        Namespace namespace = api.namespace("existing");
        api.define("monitoring.coreos.com", "ServiceMonitor");
        api.define("monitoring.coreos.com", "PrometheusRule");
        namespace.release(EXISTING, TWO_SERVERS, "tls.enabled=false");
        Map<String, String> passwords = namespace.secrets().get("howdah");

        namespace.release(
                "worker.replicas=3",
                TWO_SERVERS.replace("}", ",jdbc:postgresql://d/howdah}"),
                "tls.enabled=true,tls.existingSecret=mine",
                "ingress.enabled=true,ingress.host=db.example.com,ingress.className=edge,ingress.tlsSecret=public",
                "serviceMonitor.enabled=true,serviceMonitor.labels.release=prometheus",
                "alerts.enabled=true,alerts.labels.release=prometheus,dashboard.enabled=true",
                "networkPolicy.apiFrom[0].podSelector.matchLabels.app=shop",
                "images.pullSecrets={registry},worker.nodeSelector.disk=ssd,worker.tolerations[0].operator=Exists",
                "coordinator.extraEnv[0].name=TZ,coordinator.extraEnv[0].value=UTC",
                "foreignServers.caSecret=partners");

        assertThat(namespace.secrets()).isEqualTo(Map.of("howdah", passwords));
        Map<String, JsonNode> objects =
                namespace.objects(WORKLOADS + ",configmaps,ingresses,servicemonitors,prometheusrules");
        assertThat(objects)
                .containsOnlyKeys(
                        "Deployment/howdah-coordinator",
                        WORKERS,
                        "ConfigMap/howdah-servers",
                        "Ingress/howdah-coordinator",
                        "ServiceMonitor/howdah-metrics",
                        "PrometheusRule/howdah-alerts",
                        "ConfigMap/howdah-dashboard");
        assertThat(objects.get("PrometheusRule/howdah-alerts").findValuesAsString("expr"))
                .isNotEmpty()
                .allMatch(query -> query.contains("{namespace=\"existing\", job=\"howdah-metrics\""));
        assertThat(JsonMapper.shared()
                        .readTree(Namespace.dataOf(objects.get("ConfigMap/howdah-dashboard"))
                                .get("howdah.json"))
                        .path("panels"))
                .isNotEmpty();
        assertThat(objects.get(WORKERS).path("spec").has("volumeClaimTemplates"))
                .isFalse();
        assertThat(Namespace.dataOf(objects.get("ConfigMap/howdah-servers")).get("howdah-worker-2.yaml"))
                .contains("jdbc:postgresql://d/howdah");
        assertThat(objects.get("Deployment/howdah-coordinator").findValuesAsString("path"))
                .contains(".postgresql/root.crt");
        assertPodsAreAdmitted(namespace);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            worker.replicas=0                       | /worker/replicas
            worker.replica=3                        | 'replica'
            worker.postgres.storage=much            | /worker/postgres/storage
            ingress.enabled=true                    | /ingress/host
            alerts.enabled=true                     | needs serviceMonitor.enabled
            settings.howdah\\.limits\\.sessions=5   | howdah.limits.sessions
            existingServers.enabled=true            | /existingServers/catalog
            EXISTING,existingServers.caSecret=      | /existingServers/caSecret
            EXISTING,existingServers.workers={a:1}  | /existingServers/workers/0
            EXISTING                                | needs as many URLs
            cloudNativePG.enabled=true              | /cloudNativePG/image
            OPERATOR,cloudNativePG.image=pg:17.18   | /cloudNativePG/image
            OPERATOR,EXISTING                       | not both
            OPERATOR,cloudNativePG.instances=1      | /cloudNativePG/instances
            OPERATOR,cloudNativePG.synchronousStandbys=0 | /cloudNativePG/synchronousStandbys
            OPERATOR,cloudNativePG.synchronousStandbys=3 | must be less than
            OPERATOR,cloudNativePG.spec.postgresql.synchronous.dataDurability=preferred | 'postgresql'
            OPERATOR,worker.postgres.parameters.synchronous_commit=local | must be on or remote_apply
            """)
    void refusesBadValues(String values, String complaint) {
        Outcome outcome = api.attempt(
                "",
                List.of(
                        "helm",
                        "template",
                        "helm/howdah",
                        "--set=" + values.replace("EXISTING", EXISTING).replace("OPERATOR", OPERATOR)));

        assertThat(outcome.succeeded()).isFalse();
        assertThat(outcome.output()).contains(complaint);
    }

    @Test
    void theKustomizeBaseIsCurrentAndApplies() throws Exception {
        assertThat(Files.readString(Servers.CHECKOUT.resolve("k8s/howdah.yaml")))
                .as("Run k8s/generate > k8s/howdah.yaml")
                .isEqualTo(api.run("k8s/generate"))
                .doesNotContain("kind: Secret");
        Namespace namespace = api.namespace("plain");

        api.run("k8s/make-secrets", "plain");
        namespace.kubectl("apply", "--kustomize=k8s");

        assertPodsAreAdmitted(namespace);
        Map<String, Map<String, String>> secrets = namespace.secrets();
        api.run("k8s/make-secrets", "plain");
        assertThat(namespace.secrets()).isEqualTo(secrets);

        // They must be as good as the ones that the chart would have made.
        namespace.kubectl("delete", "--kustomize=k8s");
        namespace.kubectl("delete", "secrets", "--all");
        namespace.release();
        Map<String, Map<String, String>> charts = namespace.secrets();
        assertThat(secrets)
                .hasSize(2)
                .allSatisfy((name, data) ->
                        assertThat(data).containsOnlyKeys(charts.get(name).keySet()));
        X509Certificate certificate = certificate(secrets.get("howdah-tls").get("tls.crt"));
        certificate.verify(certificate(secrets.get("howdah-tls").get("ca.crt")).getPublicKey());
        assertThat(certificate.getSubjectAlternativeNames())
                .containsExactlyInAnyOrderElementsOf(
                        certificate(charts.get("howdah-tls").get("tls.crt")).getSubjectAlternativeNames());
    }

    @Test
    void makesItsServersAsTheLocalClusterDoes() throws Exception {
        Path files = Servers.CHECKOUT.resolve("helm/howdah/files");
        List<String> locale = new ServerSpec("any", files, 0, 0, "")
                .initdbOptions().stream()
                        .filter(option -> option.matches("--(encoding|.*locale|set=.*timezone).*"))
                        .toList();

        assertThat(files.resolve("prepare-server.sql"))
                .hasContent(IOUtils.toString(HowdahDatabase.class.getResource("prepare-server.sql"), UTF_8));
        assertThat(Files.readString(files.resolve("run-postgres.sh")).split("\\s+", -1))
                .containsAll(locale)
                .contains("--set=huge_pages=off");
        assertThat(new Namespace(api, "any").render(OPERATOR).split("\\s+", -1))
                .containsAll(locale)
                .contains("--set=huge_pages=off");
    }

    private static void assertLosesNoCommit(JsonNode cluster) {
        JsonNode spec = cluster.path("spec");
        assertThat(cluster.findValuesAsString("alpha.cnpg.io/failoverQuorum")).containsExactly("true");
        assertThat(spec.path("instances").asInt()).isEqualTo(3);
        assertThat(spec.at("/postgresql/synchronous")).isEqualTo(Namespace.JSON.readTree("""
                {"method": "any", "number": 1, "dataDurability": "required", "failoverQuorum": true}
                """));
        assertThat(spec.at("/probes/liveness/isolationCheck/enabled").asBoolean())
                .isTrue();
        assertThat(spec.at("/postgresql/parameters/synchronous_commit").asString())
                .isEqualTo("on");
        // The operator refuses those that it sets itself, such as listen_addresses and ssl.
        assertThat(spec.at("/postgresql/parameters").propertyNames())
                .containsExactlyInAnyOrder(
                        "huge_pages",
                        "max_connections",
                        "max_locks_per_transaction",
                        "max_prepared_transactions",
                        "shared_buffers",
                        "synchronous_commit");
    }

    /** From Helm, and from Argo CD. */
    private static void assertIsKept(JsonNode object) {
        JsonNode annotations = object.at("/metadata/annotations");
        assertThat(annotations.path("helm.sh/resource-policy").asString()).isEqualTo("keep");
        assertThat(annotations.path("argocd.argoproj.io/sync-options").asString())
                .isEqualTo("Prune=false,Delete=false");
    }

    /** Pod Security judges pods and not their templates, and no controller here makes any. */
    private static void assertPodsAreAdmitted(Namespace namespace) {
        List<ObjectNode> pods = namespace.objects(WORKLOADS).values().stream()
                .map(workload -> Kubelet.podOf(workload, 0))
                .toList();
        assertThat(pods).hasSizeGreaterThan(1).allSatisfy(pod -> {
            assertThat(pod.at("/spec/automountServiceAccountToken").asBoolean(true))
                    .isFalse();
            assertThat(pod.findValues("image"))
                    .hasSize(pod.findValuesAsString("readOnlyRootFilesystem").stream()
                            .filter("true"::equals)
                            .toList()
                            .size());
        });
        namespace.apply(
                Namespace.JSON.writeValueAsString(Map.of("apiVersion", "v1", "kind", "List", "items", pods)),
                "--dry-run=server");
    }

    private static List<String> strings(JsonNode array) {
        return array.valueStream().map(JsonNode::asString).toList();
    }

    private static X509Certificate certificate(String pem) throws CertificateException {
        return (X509Certificate) CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(pem.getBytes(UTF_8)));
    }
}
