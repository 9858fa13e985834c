package org.linkgauge.internal.result;

import java.util.List;
import java.util.Map;

/**
 * Something wrong with the system under test: exit status 1.
 *
 * @param kind a fixed word for scripts, such as {@code corrupt-data}
 * @param message one sentence for people
 * @param ranks the ranks blamed
 * @param hosts their hosts
 * @param evidence the figures behind it
 */
public record Finding(
        String kind, String message, List<Integer> ranks, List<String> hosts, Map<String, Object> evidence) {

    /** The key of the evidence that says what part is blamed: link, rank, host, switch or cluster. */
    public static final String SCOPE = "scope";

    /** Whether its hosts are bad by themselves, and not merely the ends of a bad link or below a bad switch. */
    public boolean blamesItsHosts() {
        String scope = String.valueOf(evidence.getOrDefault(SCOPE, kind.substring(kind.indexOf('-') + 1)));
        return scope.equals("rank") || scope.equals("host");
    }
}
