package io.howdah.bench;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.net.Socket;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.io.CloseMode;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * One client's own connection to a local coordinator, as a JDBC client has one to PostgreSQL. The client shares the
 * machine, and the JDK's HttpClient would take more of it than the coordinator does.
 */
final class HttpConnection implements AutoCloseable {
    private final DefaultBHttpClientConnection connection = new DefaultBHttpClientConnection(Http1Config.DEFAULT);
    private final ApiClient api;

    HttpConnection(ApiClient api) {
        this.api = api;
    }

    JsonNode post(String path, Object body) throws IOException {
        if (!connection.isOpen()) {
            Socket socket = new Socket(api.url().getHost(), api.url().getPort());
            socket.setTcpNoDelay(true);
            connection.bind(socket);
        }
        byte[] json = JsonMapper.shared().writeValueAsBytes(body);
        ClassicHttpRequest request = new BasicClassicHttpRequest("POST", path);
        request.addHeader(HttpHeaders.HOST, api.url().getAuthority());
        request.addHeader(HttpHeaders.AUTHORIZATION, "Bearer " + api.token());
        request.addHeader(HttpHeaders.ACCEPT, "application/json");
        request.addHeader(HttpHeaders.CONTENT_TYPE, "application/json");
        request.addHeader(HttpHeaders.CONTENT_LENGTH, json.length);
        request.setEntity(new ByteArrayEntity(json, ContentType.APPLICATION_JSON));
        try {
            connection.sendRequestHeader(request);
            connection.sendRequestEntity(request);
            connection.flush();
            ClassicHttpResponse response = connection.receiveResponseHeader();
            connection.receiveResponseEntity(response);
            JsonNode reply = JsonMapper.shared().readTree(EntityUtils.toByteArray(response.getEntity()));
            if (response.getCode() != HttpStatus.SC_OK || reply.has("error")) {
                throw new Failure("a statement failed: " + reply);
            }
            return reply;
        } catch (HttpException e) {
            throw new IOException(e);
        }
    }

    @Override
    public void close() {
        connection.close(CloseMode.GRACEFUL);
    }
}
