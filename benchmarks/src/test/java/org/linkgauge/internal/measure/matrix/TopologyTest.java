package org.linkgauge.internal.measure.matrix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;

class TopologyTest {
    private static final List<Endpoint> RANKS = Endpoint.on(List.of("n01.example", "n02", "n03", "n03", "login"));
    private static final String CLEAN = """
            SwitchName=top Switches=s[1-3]
            SwitchName=s1 Nodes=n[01-02] LinkSpeed=100
            SwitchName=s2 Nodes=n03,n04
            SwitchName=s3 Nodes=n[05-06]
            """;

    @TempDir
    Path folder;

    private Topology read(String text) throws IOException {
        return Topology.read(Files.writeString(folder.resolve("topology.conf"), text));
    }

    @Test
    void namesTheSwitchesAboveTheHostsOfAMatrix() throws IOException {
        assertThat(read(CLEAN).above(RANKS))
                .containsExactly(
                        new Matrix.Switch("s1", 0, List.of("n01.example", "n02")),
                        new Matrix.Switch("s2", 0, List.of("n03")),
                        new Matrix.Switch("top", 1, List.of("n01.example", "n02", "n03")));
        assertThat(read(CLEAN).missing(RANKS).orElseThrow()).contains("1 host(s), such as login");
    }

    @Test
    void namesThatDifferAfterADotAreDifferentHosts() throws IOException {
        Topology dotted = read("SwitchName=a Nodes=w1.ra,w2.ra\nSwitchName=b Nodes=w1.rb,10.0.0.1\n");
        List<Endpoint> ranks = Endpoint.on(List.of("me@W1.ra", "w1.rb", "w2", "w1.rc", "10.0.0.1", "10.0.0.2"));

        assertThat(dotted.above(ranks))
                .containsExactly(
                        new Matrix.Switch("a", 0, List.of("me@W1.ra", "w2")),
                        new Matrix.Switch("b", 0, List.of("10.0.0.1", "w1.rb")));
        assertThat(dotted.missing(ranks).orElseThrow()).startsWith("2 host(s)");
        assertThat(read("SwitchName=a Nodes=w1").above(ranks)).isEmpty();
    }

    @Test
    void readsSlurmsOtherForms() throws IOException {
        List<Matrix.Switch> tree = read(CLEAN).above(RANKS);

        assertThat(read(CLEAN.replace("top ", "top Level=1 LinkSpeed=1 Nodes=n[01-06] "))
                        .above(RANKS))
                .isEqualTo(tree);
        assertThat(
                        read("BlockName=s1 Nodes=n[01-02]\nBlockName=s2 BlockIndex=1 Nodes=n03\nBlockName=spare\nBlockSizes=2,4\n")
                                .above(RANKS))
                .containsExactly(
                        tree.get(0),
                        tree.get(1),
                        new Matrix.Switch("above all blocks", 1, tree.get(2).hosts()));
        assertThat(read("""
        - topology: other
          flat: true
        - topology: fabric
          cluster_default: true
          tree:
            switches:
              - switch: top
                children: s[1-2]
              - {switch: s1, nodes: "n[01-02]"}
              - {switch: s2, nodes: n03}
        """).above(RANKS)).isEqualTo(tree);
        assertThatThrownBy(() -> read("- topology: t\n  block:\n    blocks:\n      - {block: b, node: n01}\n"))
                .hasMessageContaining("at 'b': unknown key 'node'");
    }

    @Test
    void aFileAsPeopleSaveItReadsLikeACleanOne() throws IOException {
        String messy = "\uFEFF# Rack 1\r\n\r\n"
                + CLEAN.replace("SwitchName=", "switchname = ")
                        .replace(" Nodes", " \\\n\tNODES")
                        .replace("\n", " \r\n");

        assertThat(read(messy).above(RANKS)).isEqualTo(read(CLEAN).above(RANKS));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "My cluster|line 1: 'My' is not KEY=VALUE",
                "SwitchName=a|either Nodes or Switches",
                "SwitchName=a Node=n1|did you mean 'Nodes'",
                "SwitchName=a Switches=b|the switch b is not defined",
                "SwitchName=a Switches=a|is below itself",
                "SwitchName=a Nodes=n[9-1]|not a rising range",
                "' '|names no switch"
            })
    void refusesABadFileByItsCause(String text, String cause) {
        assertThatThrownBy(() -> read(text)).isInstanceOf(UsageException.class).hasMessageContaining(cause);
    }
}
