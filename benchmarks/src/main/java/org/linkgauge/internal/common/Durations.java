package org.linkgauge.internal.common;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one parser and printer of times. A number without a unit is refused, except 0. */
public final class Durations {
    private static final Pattern TIME = Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(\\p{L}+)");
    private static final Duration LONGEST = Duration.ofDays(365);
    private static final Map<String, Long> NANOS_PER_UNIT = Map.of(
            "ns", 1L,
            "us", 1_000L,
            "µs", 1_000L,
            "ms", 1_000_000L,
            "s", 1_000_000_000L,
            "m", 60_000_000_000L,
            "min", 60_000_000_000L,
            "h", 3_600_000_000_000L);

    private Durations() {}

    public static Duration parse(String text) {
        String clean = text.strip().toLowerCase(Locale.ROOT);
        if (clean.equals("0")) {
            return Duration.ZERO;
        }
        Matcher time = TIME.matcher(clean);
        Long unit = time.matches() ? NANOS_PER_UNIT.get(time.group(2)) : null;
        if (unit == null) {
            throw new UsageException(
                    "'" + text + "' is not a time; write a number and a unit, as in 200ms, 2s or 5min");
        }
        BigDecimal nanos = new BigDecimal(time.group(1)).multiply(BigDecimal.valueOf(unit));
        if (nanos.compareTo(BigDecimal.valueOf(LONGEST.toNanos())) > 0) {
            throw new UsageException("'" + text + "' is longer than a year");
        }
        return Duration.ofNanos(nanos.longValue());
    }

    /** Prints a measured time to three digits, as "1.52 us" or "207 ms". */
    public static String rounded(double nanos) {
        BigDecimal time = new BigDecimal(nanos).round(new MathContext(3));
        int unit = time.doubleValue() < 1e6 ? 1 : time.doubleValue() < 1e9 ? 2 : 3;
        return time.movePointLeft(3 * unit).stripTrailingZeros().toPlainString()
                + List.of(" us", " ms", " s").get(unit - 1);
    }

    /** Prints a forecast, as "40 s", "22 min" or "3.5 h". */
    public static String roughly(double seconds) {
        if (seconds < 100) {
            return 5 * Math.round(seconds / 5) + " s";
        }
        return seconds < 6000 ? Math.round(seconds / 60) + " min" : Math.round(seconds / 360) / 10.0 + " h";
    }

    /** Prints a time exactly, in a form that {@link #parse} reads. */
    public static String format(Duration time) {
        long nanos = time.toNanos();
        for (String unit : List.of("s", "ms", "us")) {
            long length = requireNonNull(NANOS_PER_UNIT.get(unit));
            if (nanos % length == 0) {
                return nanos / length + unit;
            }
        }
        return nanos + "ns";
    }
}
