package org.linkgauge.internal.result;

import java.util.List;

/** One point as one job measured it. Forks count from 1. */
public record Fork(int fork, Route route, Figures figures, List<Disturbance> disturbances, Samples samples) {}
