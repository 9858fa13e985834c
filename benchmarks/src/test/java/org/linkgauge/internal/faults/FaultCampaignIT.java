package org.linkgauge.internal.faults;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded faults at random moments on each launcher. By default it makes two trials on each, which meet every fault; the properties {@code
 * linkgauge.test.seed} and {@code linkgauge.test.trials} ask for others.
 */
class FaultCampaignIT {
    private static Site site;

    @BeforeAll
    static void open(@TempDir Path folder) {
        site = new Site(folder);
    }

    @AfterAll
    static void close() {
        Optional.ofNullable(site).ifPresent(Site::close);
    }

    static Stream<Trial> trials() {
        long first = Long.getLong("linkgauge.test.seed", 0);
        return LongStream.range(
                        first, first + Integer.getInteger("linkgauge.test.trials", 2 * Site.Start.values().length))
                .mapToObj(Trial::of);
    }

    @ParameterizedTest
    @MethodSource("trials")
    void endsCleanlyAndKeepsWhatItMeasured(Trial trial, @TempDir Path folder) throws IOException {
        trial.check(site, folder);
    }
}
