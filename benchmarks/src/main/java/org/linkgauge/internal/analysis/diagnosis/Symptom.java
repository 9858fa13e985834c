package org.linkgauge.internal.analysis.diagnosis;

/** What is wrong with one measurement of a pair. */
enum Symptom {
    /** It was slower than its class throughout. */
    SLOW,
    /** One exchange took far longer than the others. */
    STALL,
    /** It needed more retransmissions than its class does. */
    RETRANSMISSIONS,
    /** Its median was fine, and its mean or its p99 was not. */
    TAIL
}
