package org.linkgauge.internal.result;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * What really carried a point's data, as far as it is known.
 *
 * @param library the library and its version
 * @param protocol what the library chose, such as {@code posix+cma} or {@code tcp}
 * @param hardware null if the ports and cores at its ends tell nothing
 * @param nvlinkShare what the receiving GPU counted on NVLink, as a share of the payload and at most 1; null if not known
 */
public record Route(
        @Nullable String srcHost,
        @Nullable String dstHost,
        @Nullable String srcDevice,
        @Nullable String dstDevice,
        @Nullable String library,
        @Nullable String protocol,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Hardware hardware,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double nvlinkShare) {
    public static final Route UNKNOWN = new Route(null, null, null, null, null, null);

    public Route(
            @Nullable String srcHost,
            @Nullable String dstHost,
            @Nullable String srcDevice,
            @Nullable String dstDevice,
            @Nullable String library,
            @Nullable String protocol) {
        this(srcHost, dstHost, srcDevice, dstDevice, library, protocol, null, null);
    }
}
