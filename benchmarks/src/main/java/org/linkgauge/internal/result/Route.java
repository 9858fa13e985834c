package org.linkgauge.internal.result;

import org.jspecify.annotations.Nullable;

/**
 * What really carried a point's data, as far as it is known.
 *
 * @param library the library and its version
 * @param protocol what the library chose, such as {@code posix+cma} or {@code tcp}
 */
public record Route(
        @Nullable String srcHost,
        @Nullable String dstHost,
        @Nullable String srcDevice,
        @Nullable String dstDevice,
        @Nullable String library,
        @Nullable String protocol) {
    public static final Route UNKNOWN = new Route(null, null, null, null, null, null);
}
