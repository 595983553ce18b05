package io.flinkclickhouse.codec.column;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/** Renders values as JSON, for people to read in dead letters and errors. */
@Internal
public final class JsonText {

    private static final JsonFactory JSON = factory().build();

    /** The category matches a surrogate only where it is not half of a pair. */
    private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");

    /** Writes one JSON value. */
    @Internal
    public interface Value {
        void writeTo(JsonGenerator out) throws IOException;
    }

    private JsonText() {}

    /** Jackson's own pool is thread-local, which would keep a finished job's classes loaded. */
    public static JsonFactoryBuilder factory() {
        return new JsonFactoryBuilder().recyclerPool(JsonRecyclerPools.newConcurrentDequePool());
    }

    /** The value's JSON, which can always be encoded as UTF-8. */
    public static String of(Value value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            value.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return LONE_SURROGATE
                .matcher(text.toString())
                .replaceAll(lone -> "\\\\u" + Integer.toHexString(lone.group().charAt(0)));
    }

    /** A map's key as the name of a JSON field: a string's text, or any other value's JSON. */
    public static String asName(Value key) throws IOException {
        String json = of(key);
        if (!json.startsWith("\"")) {
            return json;
        }
        try (JsonParser in = JSON.createParser(json)) {
            return in.nextTextValue();
        }
    }
}
