package org.linkgauge.internal.result;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;

/** Something other than the link that affected a measurement. */
public enum Disturbance {
    /** A rank's JVM collected garbage. */
    GC,
    /** A rank's JIT compiler was at work. */
    COMPILATION,
    /** Two ranks were pinned to one core. */
    SHARED_CORE,
    /** Other threads or programs kept a rank from its CPU. */
    PREEMPTED,
    /** A rank's process was stopped for a time. */
    SUSPENDED,
    /** JMH's score and the stopwatch differ by more than the time that the stopwatch leaves out on purpose. */
    JMH_DISAGREES;

    /** Those that a text names, such as {@link Point#disturbedBy} wrote. */
    public static List<Disturbance> namedIn(String text) {
        return Stream.of(values()).filter(it -> text.contains(it.toString())).toList();
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.of(this);
    }
}
