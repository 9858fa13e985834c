package org.linkgauge.internal.common;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one parser of bandwidths. A number without a unit is in MB/s, as all figures are. */
public final class Rates {
    private static final Pattern RATE =
            Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(?:(?i:([kmgt]?)(i?))((?i:bit)|b|B)(?i:/s|ps))?");

    private Rates() {}

    /** Returns 10^6 bytes per second. Prefixes are decimal unless they have an i, and a small b is a bit. */
    public static double parseMbS(String text) {
        Matcher rate = RATE.matcher(text.strip());
        if (!rate.matches() || Double.parseDouble(rate.group(1)) == 0) {
            throw new UsageException("'" + text + "' is not a bandwidth above 0; write it as 11GB/s or 90Gbit/s");
        }
        double number = Double.parseDouble(rate.group(1));
        if (rate.group(4) == null) {
            return number;
        }
        int power =
                rate.group(2).isEmpty() ? 0 : 1 + "kmgt".indexOf(rate.group(2).toLowerCase(Locale.ROOT));
        double bytes = number * Math.pow(rate.group(3).isEmpty() ? 1000 : 1024, power);
        return bytes / (rate.group(4).equals("B") ? 1 : 8) / 1e6;
    }
}
