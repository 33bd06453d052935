package io.howdah.coordinator.frontend.rest.forward;

import io.howdah.coordinator.cluster.membership.Coordinators;
import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.coordinator.cluster.monitor.Gathered;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.core5.util.Timeout;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Asks the other coordinators for their parts of a list. */
@Component
public final class OtherCoordinators {
    private static final Logger LOG = LoggerFactory.getLogger(OtherCoordinators.class);

    /** During an upgrade, another coordinator may send fields that this one does not know. */
    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    static final RequestConfig BRIEF =
            RequestConfig.custom().setResponseTimeout(Timeout.ofSeconds(15)).build();

    private final Coordinators coordinators;
    private final CoordinatorClient client;

    OtherCoordinators(Coordinators coordinators, CoordinatorClient client) {
        this.coordinators = coordinators;
        this.client = client;
    }

    /** The {@code items} of their answers to the same request. One that is down must not hide what the others have. */
    public <T> List<T> items(HttpServletRequest request, Class<T> type) {
        return CoordinatorClient.isForwarded(request)
                ? List.of()
                : items(address -> client.copy(request, address), type);
    }

    <T> List<T> items(Function<String, HttpUriRequestBase> requestTo, Class<T> type) {
        return gather(requestTo, type).items();
    }

    <T> Gathered<T> gather(Function<String, HttpUriRequestBase> requestTo, Class<T> type) {
        List<HttpUriRequestBase> copies =
                coordinators.others().stream().map(requestTo).toList();
        List<List<T>> answers = FanOut.map(copies, copy -> ask(copy, type), () -> {}).stream()
                .flatMap(Optional::stream)
                .toList();
        return new Gathered<>(answers.stream().flatMap(List::stream).toList(), copies.size() - answers.size());
    }

    private <T> Optional<List<T>> ask(HttpUriRequestBase copy, Class<T> type) {
        copy.setConfig(BRIEF);
        try {
            return Optional.of(JSON.readTree(client.send(copy, new BasicHttpClientResponseHandler()))
                    .path("items")
                    .valueStream()
                    .map(item -> JSON.treeToValue(item, type))
                    .toList());
        } catch (IOException | JacksonException e) {
            LOG.warn("A list lacks the part of the coordinator at {}: {}", copy.getAuthority(), e.getMessage());
            return Optional.empty();
        }
    }
}
