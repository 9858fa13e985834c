package org.linkgauge.internal.cli;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Shell;
import org.linkgauge.internal.platform.host.Host;

/**
 * Keeps secrets out of a text that will be published. It removes every value that a user handed over and that is no
 * library's setting, wherever that turns up; and whatever looks like a credential, since ranks print what they like.
 */
final class Redaction {
    static final String WITHHELD = "(withheld)";

    private static final String SECRET_NAME =
            "(?i:key|token|secret|passw|passphrase|pwd(?<=_pwd)|credential|auth|cookie|ticket|jwt|uuid(?<!gpu_uuid)|_vnis?|precondition_transports)";
    private static final Pattern NAMES_A_SECRET = Pattern.compile(SECRET_NAME);

    /** Each keeps its first group. */
    private static final List<Pattern> CREDENTIALS = Stream.of(
                    "()-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\\z)",
                    "(Picked up \\w+: ).*",
                    "(" + SECRET_NAME + "[\\w.-]*[\"']?(?:=| = |: ))(?!\\(withheld\\)).+",
                    "((?i:bearer) )\\S+",
                    "(://)[^/\\s]+(?=@)",
                    "()(?<![A-Za-z0-9+])(?=[A-Za-z+]*\\d)[A-Za-z0-9+]{32,}")
            .map(Pattern::compile)
            .toList();

    /** A shorter value would match half of any text. It is still withheld where its option or variable is shown. */
    private static final int SHORTEST = 5;

    private final Map<String, String> replacements = new HashMap<>();

    /** {@code environment} is the launcher's, which srun and mpirun hand on to the ranks. */
    Redaction(Invocation invocation, Map<String, String> environment) {
        environment.forEach((name, value) -> {
            if (NAMES_A_SECRET.matcher(name).find()) {
                hide(value);
            }
        });
        invocation
                .given()
                .forEach((option, texts) -> texts.forEach(text -> {
                    String shown = option(option, text);
                    if (!shown.equals(text)) {
                        replacements.put(Shell.quote("--" + option + "=" + text), "--" + option + "=" + shown);
                    }
                }));
    }

    /** An option's value as it may be shown. */
    String option(String name, String text) {
        if (name.equals(LaunchSettings.ENV.name())) {
            String[] parts = text.split("=", 2);
            return parts[0] + "=" + variable(parts[0], parts[1]);
        }
        if (name.equals(LaunchSettings.SSH.name()) || name.equals(LaunchSettings.LAUNCHER_ARG.name())) {
            hideWords(text);
            return WITHHELD;
        }
        return text;
    }

    /** A variable's value as it may be shown. */
    String variable(String name, String value) {
        if (name.startsWith("JAVA_")) {
            hideWords(value);
        } else if (Host.steersLibraries(name) && !NAMES_A_SECRET.matcher(name).find()) {
            return value;
        }
        hide(value);
        return WITHHELD;
    }

    /** It knows the values that the other two methods have withheld so far. */
    String clean(String text) {
        String clean = text;
        for (Map.Entry<String, String> secret : replacements.entrySet().stream()
                .sorted(Comparator.comparingInt(entry -> -entry.getKey().length()))
                .toList()) {
            clean = clean.replace(secret.getKey(), secret.getValue());
        }
        for (Pattern credential : CREDENTIALS) {
            clean = credential.matcher(clean).replaceAll("$1" + WITHHELD);
        }
        return clean;
    }

    private void hideWords(String text) {
        Stream.of(text.split("[\\s=]+", -1)).forEach(this::hide);
    }

    /** Output is kept line by line, so a value of several lines may not stay together. */
    private void hide(String value) {
        value.lines()
                .map(String::strip)
                .filter(line -> line.length() >= SHORTEST)
                .forEach(line -> replacements.put(line, WITHHELD));
    }
}
