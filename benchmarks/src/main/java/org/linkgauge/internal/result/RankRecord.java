package org.linkgauge.internal.result;

import java.util.List;
import java.util.Map;

/**
 * Where one rank ran, and on what.
 *
 * @param cpu the CPU that it was pinned to
 * @param facts its JDK, kernel, processor, allowed CPUs and library versions
 * @param environment the variables that steer communication libraries
 */
public record RankRecord(
        int rank,
        String host,
        int cpu,
        Map<String, String> facts,
        Map<String, String> environment,
        List<String> jvmArgs) {}
