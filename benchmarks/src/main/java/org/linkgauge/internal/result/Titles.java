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
        if (key.checked()) {
            words.add("checked");
        }
        if (key.srcRank() >= 0 && (key.srcRank() != 0 || key.dstRank() != 1)) {
            words.add("rank " + key.srcRank() + " to " + key.dstRank());
        }
        return String.join(" ", words);
    }

    public static String point(PointKey key) {
        return sweep(key) + " " + Sizes.format(key.sizeBytes()) + (key.window() > 1 ? " x " + key.window() : "");
    }
}
