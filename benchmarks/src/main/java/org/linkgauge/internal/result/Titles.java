package org.linkgauge.internal.result;

import java.util.ArrayList;
import java.util.List;
import org.linkgauge.internal.common.Sizes;

/** What people call a point or a sweep: its key, without the parts that are as usual. */
public final class Titles {
    private Titles() {}

    public static String sweep(PointKey key) {
        List<String> words = new ArrayList<>(List.of(key.transport(), key.pattern()));
        if (!key.operation().equals("send")) {
            words.add(key.operation());
        }
        if (!key.srcMemory().equals("host") || !key.dstMemory().equals("host")) {
            words.add(key.srcMemory() + ":" + key.dstMemory());
        }
        if (!key.path().equals("direct")) {
            words.add(key.path());
        }
        if (key.load() != null) {
            words.add("load " + key.load());
        }
        if (key.inPlace()) {
            words.add("in-place");
        }
        if (key.checked()) {
            words.add("checked");
        }
        if (key.pairs() > 1) {
            words.add(key.pairs() + " pairs");
        } else if (key.load() == null && key.srcRank() == 0 && key.ranks() > 2) {
            words.add(key.ranks() + " ranks");
        } else if (key.dstRank() >= 0 && (key.srcRank() != 0 || key.dstRank() != 1)) {
            words.add("rank " + key.srcRank() + " to " + key.dstRank());
        }
        return String.join(" ", words);
    }

    /** Says what the times and rates of a point are, for a caption or the head of a table. */
    public static String units(PointKey key) {
        PatternInfo info = key.info();
        String times = switch (info.traffic()) {
            case ROUND_TRIP ->
                key.operation().equals("read")
                        ? "Times are of a whole read: its request and its reply."
                        : "Times are one-way: half a round trip.";
            case ONE_WAY, TWO_WAY -> "Times are per message.";
            case ALL_PAIRS, REDUCTION, GATHERING, UNKNOWN -> "Times are of a whole operation.";
            case BARRIER, ROOTED, PERSONALIZED ->
                "Times are of a whole operation after a barrier, as the mean over the ranks.";
        };
        return times
                + (key.window() > 1 ? " Percentiles are of the means of windows of " + key.window() + "." : "")
                + (info.bandwidthName().equals("bandwidth") ? "" : " MB/s is the " + info.bandwidthName() + ".")
                + (key.pairs() > 1 ? " Rates are the sums of " + key.pairs() + " pairs." : "");
    }

    public static String point(PointKey key) {
        return sweep(key) + " " + Sizes.format(key.sizeBytes()) + (key.window() > 1 ? " x " + key.window() : "");
    }
}
