package org.linkgauge.internal.common;

import java.math.BigDecimal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one parser and printer of byte counts. K, M and G are binary, with or without a B or iB after them. */
public final class Sizes {
    public static final long MAX_BYTES = 1L << 40;
    public static final int MAX_SWEEP = 4096;

    private static final Pattern SIZE =
            Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(?:([kmgt])i?)?b?", Pattern.CASE_INSENSITIVE);
    private static final Pattern THOUSANDS = Pattern.compile("\\d,0\\d\\d(?!\\d)");
    private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");

    private Sizes() {}

    public static long parse(String text) {
        Matcher size = SIZE.matcher(text.strip());
        if (!size.matches()) {
            throw new UsageException("'" + text + "' is not a size; write bytes as 8, 4KiB or 1M");
        }
        String prefix = size.group(2);
        int power = prefix == null ? 0 : 1 + "kmgt".indexOf(prefix.toLowerCase(Locale.ROOT));
        BigDecimal bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << (10 * power)));
        if (bytes.compareTo(BigDecimal.valueOf(MAX_BYTES)) > 0) {
            throw new UsageException("'" + text + "' is above the largest size, " + format(MAX_BYTES));
        }
        if (bytes.stripTrailingZeros().scale() > 0 || (prefix == null && bytes.scale() > 0)) {
            throw new UsageException("'" + text + "' is not a whole number of bytes");
        }
        return bytes.longValueExact();
    }

    /** Parses a list of sizes and ranges. A range doubles from its start and always includes its end. */
    public static List<Long> parseSweep(String text) {
        if (THOUSANDS.matcher(text).find()) {
            throw new UsageException(
                    "'" + text + "' seems to group thousands, but a comma separates sizes; leave it out");
        }
        Set<Long> sizes = new LinkedHashSet<>();
        for (String item : text.split(",", -1)) {
            int dots = item.indexOf("..");
            long last = parse(dots < 0 ? item : item.substring(dots + 2));
            long first = dots < 0 ? last : parse(item.substring(0, dots));
            if (first > last) {
                throw new UsageException("the range '" + item + "' starts above its end; write the smaller size first");
            }
            for (long size = first; size < last; size = Math.max(1, 2 * size)) {
                sizes.add(size);
            }
            sizes.add(last);
        }
        if (sizes.size() > MAX_SWEEP) {
            throw new UsageException(sizes.size() + " sizes are too many; a sweep has at most " + MAX_SWEEP);
        }
        return List.copyOf(sizes);
    }

    /** Prints a size exactly, in the largest unit that divides it. */
    public static String format(long bytes) {
        int power = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.size() - 1);
        return (bytes >> (10 * power)) + " " + UNITS.get(power);
    }
}
