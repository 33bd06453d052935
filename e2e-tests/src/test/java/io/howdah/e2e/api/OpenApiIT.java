package io.howdah.e2e.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class OpenApiIT {
    @Test
    void theContractIsWhatIsServed() throws Exception {
        Path contract = Servers.CHECKOUT.resolve("openapi/howdah.yaml");
        String served = Http.send(
                        HttpRequest.newBuilder(TestCluster.shared().spec().url().resolve("/v3/api-docs.yaml")))
                .body();
        if (Boolean.getBoolean("openapi.update")) {
            Files.writeString(contract, served);
        }
        assertThat(contract)
                .as("if the change is meant, rewrite the contract with -Dopenapi.update")
                .hasContent(served);
    }
}
