package org.linkgauge.internal.measure.load;

import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Rates;
import org.linkgauge.internal.common.UsageException;

/**
 * How much bulk traffic to make.
 *
 * @param name as results show it
 * @param share of the most that the load's ranks can move, unless {@code mbS} says how much
 */
public record Load(String name, double share, @Nullable Double mbS) {
    public static final Load NONE = new Load("0", 0, null);
    static final Load MAX = new Load("max", 1, null);

    public static Load parse(String given) {
        String text = given.replaceAll("\\s", "");
        if (text.equalsIgnoreCase("max") || text.equals("100%")) {
            return MAX;
        }
        if (text.matches("0%?|(?i)idle|none")) {
            return NONE;
        }
        if (text.matches("\\d{1,2}(\\.\\d+)?%") && Double.parseDouble(text.replace("%", "")) > 0) {
            return new Load(text, Double.parseDouble(text.replace("%", "")) / 100, null);
        }
        if (!text.matches(".*[a-zA-Z]")) {
            throw new UsageException(
                    "'" + given + "' is not a load; write 0, a share as 50%, a rate as 10GB/s, or max");
        }
        return new Load(text, 1, Rates.parseMbS(text));
    }

    boolean paced() {
        return !equals(MAX);
    }
}
