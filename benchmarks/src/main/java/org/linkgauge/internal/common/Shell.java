package org.linkgauge.internal.common;

/** Words for a command line that a user will paste. */
public final class Shell {
    private Shell() {}

    public static String quote(String word) {
        return word.matches("[\\w./=:,+@%-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
