package org.linkgauge.internal.cli;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;

/** A named run: a TOML file whose keys are the long options, without their dashes. */
final class Profile {
    static final List<String> BUILT_IN =
            List.of("quick", "paper", "acceptance", "health", "regression", "qos", "gpu", "mnnvl", "control-class");

    static final Setting<String> OPTION = Setting.of(
            "profile",
            "NAME|FILE",
            "Take options from a profile (" + String.join(", ", BUILT_IN) + ") or a TOML file. Flags override it.",
            text -> text);

    private Profile() {}

    /** Reads and checks a profile. Returns its texts by the setting's name. */
    static Map<String, List<String>> read(String nameOrFile, List<Setting<?>> settings) {
        List<Setting<?>> allowed =
                settings.stream().filter(setting -> !setting.equals(OPTION)).toList();
        String origin = "profile " + nameOrFile;
        Map<String, List<String>> given = new LinkedHashMap<>();
        List<Map.Entry<String, JsonNode>> entries =
                new ArrayList<>(parse(origin, text(nameOrFile)).properties());
        entries.sort(Comparator.comparing(
                entry -> !settingFor(origin, entry.getKey(), allowed).equals(LaunchSettings.CLASS_PATH)));
        for (Map.Entry<String, JsonNode> entry : entries) {
            Setting<?> setting = settingFor(origin, entry.getKey(), allowed);
            List<String> texts = texts(entry.getValue());
            setting.parse(texts, origin + ", " + entry.getKey());
            if (given.put(setting.name(), texts) != null) {
                throw new UsageException(origin + ": '" + setting.name() + "' is set twice");
            }
        }
        if (given.isEmpty()) {
            throw new UsageException(origin + " sets nothing; is it the right file?");
        }
        return given;
    }

    private static String text(String nameOrFile) {
        Path file = Path.of(nameOrFile);
        if (Files.isRegularFile(file) || nameOrFile.contains("/") || nameOrFile.contains(".")) {
            return TextFiles.read("profile", file);
        }
        return TextFiles.resource("profiles/" + Names.choose("profile", nameOrFile, BUILT_IN) + ".toml")
                .orElseThrow();
    }

    private static JsonNode parse(String origin, String text) {
        try {
            return new TomlMapper().readTree(text);
        } catch (JsonProcessingException e) {
            JsonLocation where = e.getLocation();
            throw new UsageException(
                    origin + (where == null ? "" : ", line " + where.getLineNr()) + ": not valid TOML ("
                            + e.getOriginalMessage() + "); write key = \"text\", and # before a comment",
                    e);
        }
    }

    private static Setting<?> settingFor(String origin, String key, List<Setting<?>> allowed) {
        try {
            return Names.choose("key", key.replaceFirst("^--", ""), allowed, Setting::name);
        } catch (UsageException e) {
            if (key.matches("[ab]-(env|jdk|mpi|jvm-arg|.*traffic-class|.*service-level)")) {
                throw new UsageException(origin + " compares two settings, so it is for linkgauge ab", e);
            }
            throw new UsageException(origin + ": " + e.getMessage(), e);
        }
    }

    /** An array stands for a repeated flag, and a table for flags of the form KEY=VALUE. */
    private static List<String> texts(JsonNode value) {
        if (value.isObject()) {
            return value.propertyStream()
                    .map(entry -> entry.getKey() + "=" + String.join(",", texts(entry.getValue())))
                    .toList();
        }
        return value.isArray()
                ? value.valueStream().flatMap(item -> texts(item).stream()).toList()
                : List.of(value.asText());
    }
}
