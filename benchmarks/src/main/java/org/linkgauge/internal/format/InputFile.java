package org.linkgauge.internal.format;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;

/** A file that importers look at in turn. It is read and parsed at most once, so it may be a pipe. */
public final class InputFile {
    private final Path path;
    private final String name;
    private @Nullable String text;
    private @Nullable JsonNode json;

    /** {@code name} is what tables call the result. */
    public InputFile(Path path, String name) {
        this.path = path;
        this.name = name;
    }

    public Path path() {
        return path;
    }

    public String name() {
        return name;
    }

    public String text() {
        if (text == null) {
            text = TextFiles.read("result", path);
        }
        return text;
    }

    /** A missing node unless the text begins as JSON does. */
    public JsonNode json() {
        if (json == null) {
            json = text().matches("(?s)\\s*(\\{|\\[\\s*([{\\]]|$)).*") ? parse() : MissingNode.getInstance();
        }
        return json;
    }

    /** Runs a reader, and adds the file's name to its complaint. */
    public <T> T reading(Supplier<T> reader) {
        try {
            return reader.get();
        } catch (UsageException e) {
            throw refusal(String.valueOf(e.getMessage()));
        }
    }

    public UsageException refusal(String why) {
        return new UsageException("cannot use " + path + ": " + why);
    }

    private JsonNode parse() {
        try {
            return Json.MAPPER.readTree(text());
        } catch (JsonProcessingException e) {
            JsonLocation where = e.getLocation();
            boolean cut =
                    e instanceof JsonEOFException || e.getOriginalMessage().contains("end-of-input");
            throw refusal((cut ? "it is truncated: its JSON breaks off" : "it is not valid JSON")
                    + (where == null ? "" : " at line " + where.getLineNr()));
        }
    }
}
