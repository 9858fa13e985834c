package org.linkgauge.internal.format.sion;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.analysis.diagnosis.Cluster;
import org.linkgauge.internal.analysis.diagnosis.Diagnosis;
import org.linkgauge.internal.analysis.diagnosis.Expectations;
import org.linkgauge.internal.analysis.diagnosis.Retester;
import org.linkgauge.internal.analysis.diagnosis.Tolerances;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Retest;

class SionTest {
    private final Cluster cluster = new Cluster(5, 1).slow((src, dst) -> src == 3);

    @TempDir
    Path folder;

    private byte[] written(LinkTestWriter.Run run) throws IOException {
        Matrix matrix = cluster.matrix().withRetests(List.of(Retest.once(0, 3, 1, 210_000, 209_000, null)));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new LinkTestWriter(matrix, 0, cluster, run).write("a.sion", out);
        return out.toByteArray();
    }

    private LinkTestReader read(byte[] bytes) throws IOException {
        return new LinkTestReader(Files.write(folder.resolve("a.sion"), bytes));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void readsBackWhatItWrote(int allToAllRanks) throws IOException {
        LinkTestReader reader = read(written(new LinkTestWriter.Run(
                10, false, false, Collections.nCopies(allToAllRanks, new double[] {1, 2, 3, 4}))));

        assertThat(reader.matrix().ranks())
                .extracting(Endpoint::host)
                .containsExactly("n00", "n01", "n02", "n03", "n04");
        assertThat(reader.matrix().retests())
                .extracting(retest -> retest.src() + ">" + retest.dst())
                .containsExactly("3>1");
        for (int src = 0; src < 5; src++) {
            assertThat(reader.row(0, src))
                    .map(cell -> List.of(cell.dst(), cell.step(), (float) cell.meanNs()))
                    .isEqualTo(cluster.row(0, src).stream()
                            .map(cell -> List.of(cell.dst(), cell.step(), (float) cell.meanNs()))
                            .toList());
        }
        assertThat(new Diagnosis(reader.matrix(), reader, Expectations.NONE, Tolerances.USUAL, Retester.NONE)
                        .findings(reader.matrix()))
                .extracting(Finding::hosts)
                .containsExactly(List.of("n03"));
    }

    /** The offsets are those of SIONlib's format 5 and of LinkTest 1.2's payload. */
    @Test
    void everyFieldIsWhereTheFormatsPutIt() throws IOException {
        ByteBuffer file = ByteBuffer.wrap(written(LinkTestWriter.Run.PLAIN)).order(ByteOrder.LITTLE_ENDIAN);

        assertThat(IntStream.of(16, 20, 24, 1076 + 16 * 5).map(file::getInt)).containsExactly(5, 4096, 5, 1);
        assertThat(file.getLong(1080 + 16 * 5)).isEqualTo(6 * 4096);
        assertThat(file.getLong(6 * 4096 + 8 * 5)).isEqualTo(289 + 120 + 36 * 5);
        assertThat(IntStream.of(5, 9, 289, 293).map(at -> file.getInt(4096 + at)))
                .containsExactly(1, 2, 10, 1 << 20);
        assertThat(file.getDouble(2 * 4096 + 289))
                .isEqualTo(cluster.row(0, 1).get(0).meanNs() / 1e9);
    }

    @ParameterizedTest
    @CsvSource({"LKTST,16", "LinkTest,17"})
    void refusesLinkTestTwoByItsVersion(String tag, int patch) throws IOException {
        byte[] bytes = written(LinkTestWriter.Run.PLAIN);
        ByteBuffer.wrap(bytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .position(4096)
                .put(tag.getBytes(StandardCharsets.UTF_8))
                .putInt(2)
                .putInt(1)
                .putInt(patch);

        assertThatThrownBy(() -> read(bytes))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("LinkTest 2.1." + patch);
    }

    @Test
    void aDamagedFileIsReadOrRefusedAndNeverCrashes() throws IOException {
        byte[] whole = written(LinkTestWriter.Run.PLAIN);
        for (int length = 0; length < whole.length - 4; length += 509) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> read(cut)).isInstanceOf(UsageException.class);
        }
        for (int at : IntStream.concat(
                        IntStream.range(0, 52),
                        IntStream.concat(IntStream.range(1076, 1170), IntStream.range(6 * 4096, whole.length)))
                .toArray()) {
            byte[] bytes = whole.clone();
            bytes[at] ^= (byte) 0x8f;
            try {
                assertThat(read(bytes).row(0, 4)).hasSizeLessThan(5);
            } catch (UsageException refused) {
                assertThat(refused).hasMessageContaining("a.sion");
            }
        }
    }
}
