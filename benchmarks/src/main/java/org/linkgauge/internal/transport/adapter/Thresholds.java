package org.linkgauge.internal.transport.adapter;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.engine.link.Threshold;

/** Reads what adapters tell of their libraries' thresholds. */
final class Thresholds {
    private static final Pattern PLAIN = Pattern.compile("(?m)^(\\d{1,13}) (.+)$");
    /** {@code tag_send: 0..<egr/short>..93..<egr/bcopy>..8256..<rndv>..(inf)} */
    private static final Pattern UCX_CHAIN = Pattern.compile("\\.\\.(\\d{1,13})\\.\\.<([^>]+)>");
    /** {@code | 8256..inf | rendezvous zero-copy read from remote | cma/memory |} */
    private static final Pattern UCX_ROW = Pattern.compile("\\| +(\\d{1,13})\\.\\.\\w+ \\| ([^|]+)\\|");

    private Thresholds() {}

    static List<Threshold> parse(String text) {
        String chains = text.lines()
                .filter(line -> line.matches("#\\s*(tag_send|put\\[\\d+]|get\\[\\d+]):.*"))
                .collect(Collectors.joining("\n"));
        Stream<Threshold> ucx = Stream.concat(
                        UCX_CHAIN.matcher(chains).results(),
                        UCX_ROW.matcher(text).results())
                .map(match -> new Threshold(Long.parseLong(match.group(1)), ucxSetting(match.group(2))));
        Stream<Threshold> plain = PLAIN.matcher(text)
                .results()
                .map(match -> new Threshold(Long.parseLong(match.group(1)), match.group(2)));
        return Stream.concat(plain, ucx)
                .filter(threshold -> threshold.sizeBytes() > 0)
                .distinct()
                .toList();
    }

    private static String ucxSetting(String protocol) {
        if (protocol.contains("rndv") || protocol.contains("rendezvous")) {
            return "UCX_RNDV_THRESH";
        }
        return protocol.contains("zcopy") || protocol.contains("zero-copy")
                ? "UCX_ZCOPY_THRESH"
                : "the size from which UCX uses " + protocol.strip();
    }
}
