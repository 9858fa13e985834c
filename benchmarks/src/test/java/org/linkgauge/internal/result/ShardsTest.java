package org.linkgauge.internal.result;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShardsTest {
    @TempDir
    Path folder;

    @Test
    void aLaterRecordReplacesAnEarlierOneAndATornOneIsWrittenOver() throws IOException {
        Cell kept = new Cell(0, 1, 2, 3, Cell.State.OK, 500, 1500, 1000, 1250, 4000, Double.NaN, 9000);
        Cell later = Cell.ofMean(0, 1, 0, 2, 7, 2500);
        try (ShardWriter writer = new ShardWriter(folder, 3)) {
            List.of(kept, Cell.without(0, 1, 0, 2, Cell.State.ABSENT), Cell.ofMean(1, 1, 0, 2, 1, 1))
                    .forEach(writer::add);
        }
        Files.write(folder.resolve("pairs/000001.bin"), new byte[17], StandardOpenOption.APPEND);
        try (ShardWriter writer = new ShardWriter(folder, 3)) {
            writer.add(later);
        }

        assertThat(new Shards(folder, 3).row(0, 1)).containsExactly(later, kept);
        assertThat(new Shards(folder, 3).row(0, 2)).isEmpty();
    }
}
