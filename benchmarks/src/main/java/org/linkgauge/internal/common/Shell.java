package org.linkgauge.internal.common;

/** Words for a command line that a shell will read. */
public final class Shell {
    private Shell() {}

    public static String quote(String word) {
        return word.matches("[\\w./=:,+@%-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
