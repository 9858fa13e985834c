package org.linkgauge.internal.format.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.format.InputFile;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;

/** Reads what {@code iperf3 --json} prints. Its figure is what the receiver got, and each stream is a pair. */
public final class Iperf3Reader implements Importer {
    @Override
    public boolean recognizes(InputFile file) {
        return file.json().has("start")
                && file.json().has("intervals")
                && file.json().has("end");
    }

    @Override
    public Source read(InputFile file) {
        JsonNode json = file.json();
        JsonNode test = json.at("/start/test_start");
        JsonNode end = json.path("end");
        boolean both = end.has("sum_received_bidir_reverse");
        double forward = receivedMbS(end, "");
        double reverse = both ? receivedMbS(end, "_bidir_reverse") : 0;
        if (json.has("error")) {
            throw file.refusal(
                    "iperf3 failed: " + Names.oneLine(json.path("error").asText()));
        }
        if (forward <= 0 || (both && reverse <= 0) || test.path("blksize").asLong() <= 0) {
            throw file.refusal("it does not say what iperf3's receiver got; use the client's file");
        }
        PointKey key = PointKey.plain(
                        test.path("protocol").asText("tcp").toLowerCase(Locale.ROOT),
                        both ? "bidirectional" : PatternInfo.UNIDIRECTIONAL.name(),
                        test.path("blksize").asLong(),
                        1)
                .onPairs(Math.max(1, test.path("num_streams").asInt()));
        double meanNs = key.info()
                .pairScale()
                .orElseThrow()
                .onPairs(key.pairs())
                .bandwidthMbS(key.sizeBytes(), forward + reverse);
        Map<String, String> facts =
                new TreeMap<>(Map.of("tool", json.at("/start/version").asText("iperf3")));
        Map.of(
                        "tcp_congestion_control",
                        "/end/sender_tcp_congestion",
                        "retransmissions",
                        "/end/sum_sent/retransmits",
                        "peer",
                        "/start/connecting_to/host")
                .forEach((name, place) -> Optional.of(json.at(place).asText())
                        .filter(value -> !value.isEmpty())
                        .ifPresent(value -> facts.put(name, value)));
        boolean paced =
                test.path("target_bitrate").asLong() > 0 || key.transport().equals("udp");
        return Source.imported(
                file.name(),
                List.of(Point.imported(
                        key,
                        List.of(Fork.imported(1, Figures.imported(meanNs, null, null, forward + reverse), List.of())))),
                new Source.Origin(
                        "iperf3",
                        facts,
                        paced
                                ? List.of("iperf3 may have been held to a bit rate, and so not have filled the link")
                                : List.of()));
    }

    /** Older versions have only one sum for UDP, which is of what was sent. */
    private static double receivedMbS(JsonNode end, String direction) {
        return (end.has("sum_received" + direction)
                        ? end.at("/sum_received" + direction + "/bits_per_second")
                                .asDouble()
                        : end.at("/sum/bits_per_second").asDouble()
                                * (1 - end.at("/sum/lost_percent").asDouble() / 100))
                / 8e6;
    }
}
