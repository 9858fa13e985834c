package org.linkgauge.internal.format.svg;

import java.math.BigDecimal;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.format.chart.Across;

/**
 * An axis, which is logarithmic unless it begins at 0.
 *
 * @param ticks their labels by their values; the first and the last are the ends of the axis
 */
record SvgAxis(String title, NavigableMap<Double, String> ticks) {
    private static final int MOST_TICKS = 7;

    /** Powers of ten, with 2 and 5 between if there is room. */
    static SvgAxis decimal(String title, double least, double most) {
        boolean narrow = most / least < 100;
        NavigableMap<Double, String> all = new TreeMap<>();
        for (int power = (int) Math.floor(Math.log10(least)) - 1; power <= Math.log10(most) + 2; power++) {
            for (int digit : narrow ? List.of(1, 2, 5) : List.of(1)) {
                BigDecimal value = BigDecimal.valueOf(digit).scaleByPowerOfTen(power);
                all.put(
                        value.doubleValue(),
                        power >= 6 ? value.movePointLeft(6).toPlainString() + " M" : value.toPlainString());
            }
        }
        return new SvgAxis(title, all.subMap(all.lowerKey(least), true, all.higherKey(most), true));
    }

    static SvgAxis linear(String title, double most) {
        double step = decimal(title, Math.max(most, 1) / 5, Math.max(most, 1) / 5)
                .ticks()
                .lastKey();
        NavigableMap<Double, String> ticks = new TreeMap<>();
        for (int count = 0; count < 2 || (count - 1) * step < most; count++) {
            ticks.put(
                    count * step,
                    BigDecimal.valueOf(step)
                            .multiply(BigDecimal.valueOf(count))
                            .stripTrailingZeros()
                            .toPlainString());
        }
        return new SvgAxis(title, ticks);
    }

    /** Powers of two. */
    static SvgAxis doubling(Across across, double least, double most) {
        int first = Math.getExponent(least);
        int last = Math.max(first + 1, Math.getExponent(Math.nextDown(most)) + 1);
        int step = (last - first + MOST_TICKS - 2) / (MOST_TICKS - 1);
        NavigableMap<Double, String> ticks = new TreeMap<>();
        for (int power = first; power < last + step; power += step) {
            ticks.put(
                    (double) (1L << power),
                    across == Across.SIZE ? Sizes.format(1L << power) : Long.toString(1L << power));
        }
        return new SvgAxis(across == Across.SIZE ? "Message size (bytes)" : across.title(), ticks);
    }

    /** For values of 1 / (1 - percentile). */
    static SvgAxis percentiles(double most) {
        NavigableMap<Double, String> ticks = new TreeMap<>();
        for (int nines = 0; nines <= Math.max(1, Math.ceil(Math.log10(most))); nines++) {
            BigDecimal share = BigDecimal.ONE.subtract(BigDecimal.ONE.movePointLeft(nines));
            ticks.put(Math.pow(10, nines), share.movePointRight(2).toPlainString());
        }
        return new SvgAxis("Percentile (%)", ticks);
    }

    /** From 0 at its start to 1 at its end, where values beyond it stay. */
    double place(double value) {
        double share = ticks.firstKey() == 0
                ? value / ticks.lastKey()
                : Math.log(value / ticks.firstKey()) / Math.log(ticks.lastKey() / ticks.firstKey());
        return Math.max(0, Math.min(1, share));
    }
}
