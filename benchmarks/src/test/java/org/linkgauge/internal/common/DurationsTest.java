package org.linkgauge.internal.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({"0,0", "200ms,200", "2S,2000", "1.5 s,1500", "5min,300000"})
    void readsTimes(String text, long millis) {
        assertThat(Durations.parse(text)).hasMillis(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"5", "-1s", "1,5s", "2 days", "99999999h"})
    void refusesATimeItWouldHaveToGuess(String text) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(text);
    }

    @Property(seed = "1")
    void readsWhatItPrints(@ForAll @LongRange(max = 1L << 54) long nanos) {
        assertThat(Durations.parse(Durations.format(Duration.ofNanos(nanos)))).hasNanos(nanos);
    }
}
