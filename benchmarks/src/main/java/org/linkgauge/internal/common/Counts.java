package org.linkgauge.internal.common;

/** The one parser of whole numbers with limits. */
public final class Counts {
    private Counts() {}

    public static int parse(String text, int least, int most) {
        String digits = text.strip();
        long value = digits.matches("\\d{1,18}") ? Long.parseLong(digits) : Long.MIN_VALUE;
        if (value < least || value > most) {
            throw new UsageException("'" + text + "' is not a whole number from " + least + " to " + most);
        }
        return (int) value;
    }
}
