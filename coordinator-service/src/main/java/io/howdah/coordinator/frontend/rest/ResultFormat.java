package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.frontend.rest.format.BodyWriter;
import io.howdah.coordinator.frontend.rest.format.CsvEncoder;
import io.howdah.coordinator.frontend.rest.format.Encoder;
import io.howdah.coordinator.frontend.rest.format.JsonEncoder;
import io.howdah.coordinator.frontend.rest.format.Values;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.util.MimeTypeUtils;

/** The media types of a result. */
enum ResultFormat {
    JSON(MediaType.APPLICATION_JSON_VALUE),
    NDJSON(MediaType.APPLICATION_NDJSON_VALUE),
    CSV(ResultFormat.CSV_VALUE + ";charset=UTF-8");

    static final String CSV_VALUE = "text/csv";

    final String contentType;

    ResultFormat(String contentType) {
        this.contentType = contentType;
    }

    /** The one that an Accept header likes best. Spring has refused a header that likes none. */
    static ResultFormat accepted(@Nullable String accept) {
        if (accept == null || accept.equals(JSON.contentType) || accept.equals(MediaType.ALL_VALUE)) {
            return JSON;
        }
        List<MediaType> wanted = new ArrayList<>(MediaType.parseMediaTypes(accept));
        MimeTypeUtils.sortBySpecificity(wanted);
        for (MediaType type : wanted) {
            for (ResultFormat format : values()) {
                if (type.includes(MediaType.parseMediaType(format.contentType))) {
                    return format;
                }
            }
        }
        return JSON;
    }

    Encoder encoder(BodyWriter out, Values values, boolean spreadsheet) {
        return switch (this) {
            case JSON -> JsonEncoder.document(out, values);
            case NDJSON -> JsonEncoder.lines(out, values);
            case CSV -> new CsvEncoder(out, spreadsheet);
        };
    }
}
