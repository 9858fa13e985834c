package org.linkgauge.internal.result;

import java.util.List;

/** The provenance of one job: one fork of one transport. Forks count from 1. */
public record JobRecord(String transport, int fork, List<RankRecord> ranks) {}
