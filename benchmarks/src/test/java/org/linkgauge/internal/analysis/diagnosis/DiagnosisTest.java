package org.linkgauge.internal.analysis.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.common.Rates;
import org.linkgauge.internal.result.Criterion;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;

class DiagnosisTest {
    private static List<Finding> findings(Cluster cluster, Expectations expectations) {
        return new Diagnosis(cluster.matrix(), cluster, expectations, Tolerances.USUAL, cluster)
                .findings(cluster.matrix());
    }

    private static List<String> said(Cluster cluster) {
        return findings(cluster, Expectations.NONE).stream()
                .map(finding -> finding.kind() + ": " + finding.message().replaceFirst("(: | \\().*", ""))
                .toList();
    }

    @Property(tries = 15, seed = "4")
    void distanceIsNoFault(
            @ForAll @IntRange(min = 2, max = 50) int hosts, @ForAll @IntRange(min = 1, max = 3) int perHost) {
        assertThat(said(new Cluster(hosts, perHost))).isEmpty();
    }

    @Test
    void namesARankItsDirectionAndItsPort() {
        List<Finding> findings = findings(new Cluster(8, 2).slow((src, dst) -> src == 7), Expectations.NONE);

        assertThat(findings).singleElement().satisfies(finding -> {
            assertThat(finding.message())
                    .startsWith("rank 7 on n03 is slow to everyone when it sends")
                    .endsWith("Port: mlx5_1:1 of n03 at 100 Gb/sec (4X EDR), symbol_error +7");
            assertThat(finding.ranks()).containsExactly(7);
            assertThat(finding.hosts()).containsExactly("n03");
            assertThat(finding.evidence()).containsEntry("direction", "send").containsEntry("bad_pairs", 14);
        });
    }

    @Test
    void aNoisyClassHidesNoRankAtHalfRate() {
        List<Finding> findings = findings(new Cluster(8, 1).noisy(0.5).slow((src, dst) -> src == 3), Expectations.NONE);
        assertThat(findings)
                .extracting(finding -> finding.kind() + finding.ranks())
                .containsExactly("slow-rank[3]");
    }

    @Test
    void namesAHostOnlyIfAllItsAdaptersAreSlow() {
        assertThat(said(new Cluster(8, 4).slow((src, dst) -> dst / 4 == 2)))
                .containsExactly("slow-host: host n02 is slow to everyone when it receives");
        assertThat(said(new Cluster(8, 4).slow((src, dst) -> dst / 4 == 2 && dst != 8)))
                .hasSize(3)
                .allMatch(line -> line.startsWith("slow-rank"));
    }

    @Test
    void namesOneLinkAmongSeveralRails() {
        assertThat(said(new Cluster(8, 2).slow((src, dst) -> src / 2 * (dst / 2) == 7)))
                .containsExactly("slow-link: only n01–n07 is slow in both directions");
    }

    @ParameterizedTest
    @ValueSource(ints = {48, 64, 100})
    void namesAnUplinkEvenWhereItSlowsMostPairsBetweenSwitches(int hosts) {
        assertThat(said(new Cluster(hosts, 1).slow((src, dst) -> (src / 16 == 2) != (dst / 16 == 2))))
                .containsExactly("slow-switch: the uplink of switch s2 is slow in both directions");
    }

    @Test
    void tellsFaultsOfDifferentKindsApart() {
        Cluster cluster = new Cluster(80, 1)
                .slow((src, dst) ->
                        (src / 16 == 1 && dst / 16 != 1) || src == 40 || dst == 40 || (src == 70 && dst == 3))
                .dead((src, dst) -> src * dst == 61 * 67);

        assertThat(said(cluster))
                .containsExactly(
                        "slow-switch: the uplink of switch s1 is slow when its hosts send",
                        "slow-rank: rank 40 on n40 is slow to everyone in both directions",
                        "dead-link: only n61–n67 carries no data",
                        "slow-link: only n03–n70 is slow when rank 70 on n70 sends");
    }

    @Test
    void congestionIsANoteAndHidesNoBadLink() {
        Cluster cluster = new Cluster(64, 1)
                .congested((src, dst) -> src / 16 == 3 && dst / 16 != 3)
                .slow((src, dst) -> src == 50 && dst == 9);
        Diagnosis diagnosis = new Diagnosis(cluster.matrix(), cluster, Expectations.NONE, Tolerances.USUAL, cluster);

        assertThat(said(cluster)).containsExactly("slow-link: only n09–n50 is slow when rank 50 on n50 sends");
        assertThat(diagnosis.notes(cluster.matrix()))
                .satisfiesExactly(
                        note -> assertThat(note).contains("255 of 4032", "congestion", "the worst was rank"),
                        note -> assertThat(note).contains("512 more", "not retested", "--serial"),
                        note -> assertThat(note).contains("errors of the signal", "mlx5_0:1 of n00"));
        assertThat(diagnosis.review(cluster.matrix()).coverage())
                .endsWith("512 suspects were cleared by a sample only");
        Matrix stored = cluster.matrix().withRetests(diagnosis.retests());
        assertThat(new Diagnosis(stored, cluster, Expectations.NONE, Tolerances.USUAL, Retester.NONE).findings(stored))
                .isEqualTo(diagnosis.findings(stored));
    }

    @Test
    void aLimitCatchesAClusterThatIsSlowThroughout() {
        Cluster cluster = new Cluster(8, 1);

        assertThat(findings(cluster, new Expectations(Map.of(Criterion.BANDWIDTH, 9000.0))))
                .isEmpty();
        assertThat(findings(cluster, new Expectations(Map.of(Criterion.BANDWIDTH, 11_000.0))))
                .singleElement()
                .satisfies(finding -> {
                    assertThat(finding.kind()).isEqualTo("below-expectation");
                    assertThat(finding.message())
                            .startsWith("the whole cluster misses the limit")
                            .contains("11000 MB/s is expected");
                });
    }

    @ParameterizedTest
    @CsvSource({"11GB/s,11000", "90 Gbit/s,11250", "100Gb/s,12500", "100Mbps,12.5", "1GiB/s,1073.741824", "500,500"})
    void readsALimitInAnyUsualUnit(String text, double mbS) {
        assertThat(Rates.parseMbS(text)).isCloseTo(mbS, within(1e-6));
    }
}
