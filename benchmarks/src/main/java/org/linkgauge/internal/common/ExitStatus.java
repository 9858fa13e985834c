package org.linkgauge.internal.common;

/** The exit statuses of every command. Scripts depend on them. */
public final class ExitStatus {
    public static final int FINE = 0;
    public static final int FINDING = 1;
    public static final int USAGE = 2;
    public static final int FAILED = 3;

    private ExitStatus() {}
}
