package org.linkgauge.internal.measure.record;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.StringJoiner;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.result.Result;

/** Writes a running result after each point, without going over the points and jobs that have not changed since the last time. */
final class RunningJson {
    /** No text can hold this, since its quotes would be escaped there. */
    private static final String GAP = "\"jobs\":[],\"points\":[]";

    private IdentityHashMap<Object, String> earlier = new IdentityHashMap<>();
    private IdentityHashMap<Object, String> latest = new IdentityHashMap<>();

    String render(Result result) {
        earlier = latest;
        latest = new IdentityHashMap<>();
        String frame = Json.compact(result.with(List.of(), List.of()));
        int gap = frame.indexOf(GAP);
        return String.join(
                "",
                frame.substring(0, gap),
                "\"jobs\":",
                array(result.jobs()),
                ",\"points\":",
                array(result.points()),
                frame.substring(gap + GAP.length()),
                "\n");
    }

    private String array(List<?> values) {
        StringJoiner array = new StringJoiner(",", "[", "]");
        for (Object value : values) {
            String known = earlier.get(value);
            String text = known != null ? known : Json.compact(value);
            latest.put(value, text);
            array.add(text);
        }
        return array.toString();
    }
}
