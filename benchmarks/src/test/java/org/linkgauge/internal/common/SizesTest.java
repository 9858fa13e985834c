package org.linkgauge.internal.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizesTest {
    @ParameterizedTest
    @CsvSource({
        "0,0",
        "8,8",
        "8B,8",
        "2M,2097152",
        "2m,2097152",
        "2MiB,2097152",
        "2 MB,2097152",
        "1.5K,1536",
        "2147483648,2147483648",
        "4G,4294967296"
    })
    void readsSizesAsPeopleWriteThem(String text, long bytes) {
        assertThat(Sizes.parse(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2X",
                "-1",
                "",
                "1.5",
                "1.000",
                "0.3K",
                "8..",
                "4K..8",
                "1,,2",
                "1,024",
                "2T",
                "99999999999999999999999"
            })
    void refusesWhatItWouldHaveToGuessOrCut(String text) {
        assertThatThrownBy(() -> Sizes.parseSweep(text)).isInstanceOf(UsageException.class);
    }

    @Test
    void rangesDoubleFromZeroAndPastTwoGibibytes() {
        assertThat(Sizes.parseSweep("0..8")).containsExactly(0L, 1L, 2L, 4L, 8L);
        assertThat(Sizes.parseSweep("1G..4G")).containsExactly(1L << 30, 1L << 31, 1L << 32);
        assertThat(Sizes.parseSweep("3..10, 6, 7")).containsExactly(3L, 6L, 10L, 7L);
    }

    @Property(seed = "1")
    void readsWhatItPrints(@ForAll @LongRange(max = Sizes.MAX_BYTES) long bytes) {
        assertThat(Sizes.parse(Sizes.format(bytes))).isEqualTo(bytes);
    }
}
