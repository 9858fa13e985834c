package org.linkgauge.internal.job;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.linkgauge.internal.job.launch.Launcher;
import org.linkgauge.internal.transport.Transport;

/**
 * What makes a job.
 *
 * @param options the values of transport options, by name
 * @param variables the environment variables that the user set for the ranks
 * @param controlPort 0 for any
 * @param timeout the longest time without progress
 */
public record JobSpec(
        Transport transport,
        Launcher launcher,
        Map<String, String> options,
        Set<String> variables,
        int controlPort,
        Duration timeout) {}
