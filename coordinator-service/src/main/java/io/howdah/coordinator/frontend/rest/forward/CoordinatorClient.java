package io.howdah.coordinator.frontend.rest.forward;

import io.howdah.node.exchange.Tls;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.HostnameVerifier;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.http.impl.io.MonitoringResponseOutOfOrderStrategy;
import org.apache.hc.core5.http.io.HttpClientResponseHandler;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;

/** Repeats a client's request to another coordinator, with the client's own token. */
@Component
final class CoordinatorClient implements AutoCloseable {
    /** Marks a request that its receiver must answer alone. */
    static final String FORWARDED = "Howdah-Forwarded";

    private static final List<String> HEADERS = List.of(
            HttpHeaders.AUTHORIZATION, HttpHeaders.ACCEPT, HttpHeaders.CONTENT_TYPE, HttpHeaders.CONTENT_ENCODING);

    /** How much of an upload goes out between looks for an early refusal. Each look takes a millisecond. */
    private static final long BYTES_BETWEEN_LOOKS = 1024 * 1024;

    private final String scheme;
    private final CloseableHttpClient http;

    CoordinatorClient(Tls tls, SslBundles bundles) {
        PoolingHttpClientConnectionManagerBuilder connections = PoolingHttpClientConnectionManagerBuilder.create()
                // The receiver's limits do the queueing. A cancel must never wait here behind what it is to cancel.
                .setMaxConnTotal(Integer.MAX_VALUE)
                .setMaxConnPerRoute(Integer.MAX_VALUE)
                .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                        .responseOutOfOrderStrategy(new MonitoringResponseOutOfOrderStrategy(BYTES_BETWEEN_LOOKS))
                        .build())
                // A statement may be silent for hours, so only the system can tell that its host has vanished.
                .setDefaultSocketConfig(SocketConfig.custom()
                        .setSoTimeout(Timeout.DISABLED)
                        .setSoKeepAlive(true)
                        .setTcpKeepIdle(10)
                        .setTcpKeepInterval(5)
                        .setTcpKeepCount(3)
                        .build())
                .setDefaultConnectionConfig(ConnectionConfig.custom()
                        .setConnectTimeout(Timeout.ofSeconds(5))
                        .setValidateAfterInactivity(TimeValue.ofMilliseconds(100))
                        .build());
        Optional<SslBundle> bundle = tls.bundleIn(bundles);
        bundle.ifPresent(trusted -> connections.setTlsSocketStrategy(new DefaultClientTlsStrategy(
                trusted.createSslContext(), HostnameVerificationPolicy.CLIENT, verifier(tls))));
        scheme = bundle.isPresent() ? "https" : "http";
        http = HttpClients.custom()
                .setConnectionManager(connections.build())
                .setRoutePlanner(new DefaultRoutePlanner(null))
                .evictIdleConnections(TimeValue.ofSeconds(30))
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableContentCompression()
                .disableCookieManagement()
                .disableConnectionState()
                .build();
    }

    private static HostnameVerifier verifier(Tls tls) {
        HostnameVerifier usual = new DefaultHostnameVerifier();
        String name = tls.coordinatorName();
        return name == null || name.isBlank() ? usual : (host, session) -> usual.verify(name, session);
    }

    static boolean isForwarded(HttpServletRequest request) {
        return request.getHeader(FORWARDED) != null;
    }

    HttpUriRequestBase copy(HttpServletRequest request, String address) {
        String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
        HttpUriRequestBase copy = request(request.getMethod(), address, request.getRequestURI() + query);
        HEADERS.forEach(
                name -> Collections.list(request.getHeaders(name)).forEach(value -> copy.addHeader(name, value)));
        return copy;
    }

    HttpUriRequestBase request(String method, String address, String path) {
        HttpUriRequestBase request = new HttpUriRequestBase(method, URI.create(scheme + "://" + address));
        // Set apart, so that nothing of the client's is parsed together with the host.
        request.setPath(path);
        request.addHeader(FORWARDED, "true");
        return request;
    }

    <T> T send(HttpUriRequestBase request, HttpClientResponseHandler<T> reader) throws IOException {
        return http.execute(request, reader);
    }

    @Override
    public void close() throws IOException {
        http.close();
    }
}
