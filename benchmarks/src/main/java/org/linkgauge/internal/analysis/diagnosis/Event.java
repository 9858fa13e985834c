package org.linkgauge.internal.analysis.diagnosis;

import org.linkgauge.internal.result.Cell;

/**
 * One measurement of one pair in which something was wrong.
 *
 * @param what {@code slow}, {@code stall}, {@code retransmissions}, {@code tail}, {@code dead} or {@code corrupt}
 * @param stallNs 0 unless it is a stall
 */
public record Event(Cell cell, String what, double stallNs) {}
