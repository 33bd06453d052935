package io.howdah.e2e.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.os.Commands.Outcome;
import io.howdah.cli.postgres.HowdahDatabase;
import io.howdah.cli.postgres.ServerSpec;
import io.howdah.e2e.harness.Servers;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The chart and the kustomize base, as an API server sees them. */
class ChartIT {
    private static final String WORKLOADS = "deployments,statefulsets";
    private static final String WORKERS = "StatefulSet/howdah-worker";
    private static final String EXISTING =
            "existingServers.enabled=true,existingServers.caSecret=servers,existingServers.catalog=jdbc:postgresql://c/howdah";
    private static final String TWO_SERVERS =
            "existingServers.workers={jdbc:postgresql://a/howdah,jdbc:postgresql://b/howdah}";

    @AutoClose
    private static ApiServer api;

    @BeforeAll
    static void start() throws Exception {
        api = ApiServer.start();
    }

    @Test
    void addingAWorkerChangesNoSecretAndRestartsNoPod() {
        Namespace namespace = api.namespace("bundled");
        namespace.release();
        Map<String, Map<String, String>> secrets = secrets(namespace);
        Map<String, JsonNode> before = namespace.objects(WORKLOADS);

        namespace.release("worker.replicas=3");

        Map<String, JsonNode> after = namespace.objects(WORKLOADS);
        assertThat(secrets(namespace)).hasSize(3).isEqualTo(secrets);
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
        namespace.release("tls.existingSecret=mine");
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
        Map<String, Map<String, String>> before = secrets(namespace);

        namespace.release("tls.extraNames={db.example.com}");

        X509Certificate certificate =
                certificate(secrets(namespace).get("howdah-tls").get("tls.crt"));
        certificate.verify(certificate(before.get("howdah-tls").get("ca.crt")).getPublicKey());
        assertThat(certificate.getSubjectAlternativeNames()).contains(List.of(2, "db.example.com"));

        ApiServer.succeeded(namespace.helm("uninstall", "howdah"));
        namespace.release();

        assertThat(secrets(namespace))
                .containsEntry("howdah", before.get("howdah"))
                .containsEntry("howdah-ca", before.get("howdah-ca"));
    }

    @Test
    void installsAndUpgradesOnExistingServersWithEveryOption() {
        Namespace namespace = api.namespace("existing");
        namespace.apply("""
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: {name: servicemonitors.monitoring.coreos.com}
                spec:
                  group: monitoring.coreos.com
                  scope: Namespaced
                  names: {kind: ServiceMonitor, plural: servicemonitors}
                  versions:
                    - name: v1
                      served: true
                      storage: true
                      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                """);
        namespace.kubectl("wait", "--for=condition=Established", "crd/servicemonitors.monitoring.coreos.com");
        namespace.release(EXISTING, TWO_SERVERS, "tls.enabled=false");
        Map<String, String> passwords = secrets(namespace).get("howdah");

        namespace.release(
                "worker.replicas=3",
                TWO_SERVERS.replace("}", ",jdbc:postgresql://d/howdah}"),
                "tls.enabled=true,tls.existingSecret=mine",
                "ingress.enabled=true,ingress.host=db.example.com,ingress.className=edge,ingress.tlsSecret=public",
                "serviceMonitor.enabled=true,serviceMonitor.labels.release=prometheus",
                "networkPolicy.apiFrom[0].podSelector.matchLabels.app=shop",
                "images.pullSecrets={registry},worker.nodeSelector.disk=ssd,worker.tolerations[0].operator=Exists",
                "coordinator.extraEnv[0].name=TZ,coordinator.extraEnv[0].value=UTC");

        assertThat(secrets(namespace)).isEqualTo(Map.of("howdah", passwords));
        Map<String, JsonNode> objects = namespace.objects(WORKLOADS + ",configmaps,ingresses,servicemonitors");
        assertThat(objects)
                .containsOnlyKeys(
                        "Deployment/howdah-coordinator",
                        WORKERS,
                        "ConfigMap/howdah-servers",
                        "Ingress/howdah-coordinator",
                        "ServiceMonitor/howdah-metrics");
        assertThat(objects.get(WORKERS).path("spec").has("volumeClaimTemplates"))
                .isFalse();
        assertThat(Namespace.dataOf(objects.get("ConfigMap/howdah-servers")).get("howdah-worker-2.yaml"))
                .contains("jdbc:postgresql://d/howdah");
        assertPodsAreAdmitted(namespace);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            worker.replicas=0                       | /worker/replicas
            worker.replica=3                        | 'replica'
            worker.postgres.storage=much            | /worker/postgres/storage
            ingress.enabled=true                    | /ingress/host
            settings.howdah\\.limits\\.sessions=5   | howdah.limits.sessions
            existingServers.enabled=true            | /existingServers/catalog
            EXISTING,existingServers.caSecret=      | /existingServers/caSecret
            EXISTING,existingServers.workers={a:1}  | /existingServers/workers/0
            EXISTING                                | needs as many URLs
            """)
    void refusesBadValues(String values, String complaint) {
        Outcome outcome = api.attempt(
                "", List.of("helm", "template", "helm/howdah", "--set=" + values.replace("EXISTING", EXISTING)));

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
        Map<String, Map<String, String>> secrets = secrets(namespace);
        api.run("k8s/make-secrets", "plain");
        assertThat(secrets(namespace)).isEqualTo(secrets);

        // They must be as good as the ones that the chart would have made.
        namespace.kubectl("delete", "--kustomize=k8s");
        namespace.kubectl("delete", "secrets", "--all");
        namespace.release();
        Map<String, Map<String, String>> charts = secrets(namespace);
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
                .containsAll(locale);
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

    /** The data of each Secret but Helm's own. */
    private static Map<String, Map<String, String>> secrets(Namespace namespace) {
        return namespace.objects("secrets").values().stream()
                .filter(secret -> !Namespace.nameOf(secret).startsWith("sh.helm."))
                .collect(Collectors.toMap(Namespace::nameOf, Namespace::dataOf));
    }

    private static X509Certificate certificate(String pem) throws CertificateException {
        return (X509Certificate) CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(pem.getBytes(UTF_8)));
    }
}
