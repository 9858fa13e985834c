package org.linkgauge.internal.job.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.common.UsageException;

class HostsTest {
    @TempDir
    Path folder;

    @Test
    void expandsRangesAsSlurmWritesThem() {
        assertThat(Hosts.parse("login, n[08-10,12]-ib,r[1-2]c[1-2],fd77::1"))
                .containsExactly(
                        "login", "n08-ib", "n09-ib", "n10-ib", "n12-ib", "r1c1", "r1c2", "r2c1", "r2c2", "fd77::1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-oProxyCommand=x", "a b", "$(reboot)", "n[3-1]", "n[1-", "n[1-999999999]", ","})
    void refusesWhatIsNotAHostList(String text) {
        assertThatThrownBy(() -> Hosts.parse(text)).isInstanceOf(UsageException.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a\nb\n",
                "\uFEFFa\r\n\r\nb",
                "# rack 1\na slots=4 max_slots=8\n\tb:4 # spare\n",
                "a\na\nb\nb\n",
                "a;b;\n;\n",
                "\"a\"\n\"b\"\n"
            })
    void readsHostFilesAsTheyAreSaved(String text) throws IOException {
        assertThat(Hosts.read(Files.writeString(folder.resolve("hosts"), text))).containsExactly("a", "b");
    }

    @Test
    void namesTheLineOfATitle() throws IOException {
        Path file = Files.writeString(folder.resolve("hosts"), "\nOur cluster\na\n");

        assertThatThrownBy(() -> Hosts.read(file)).hasMessageContainingAll("line 2", "Our cluster", "#");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rank 0=a slot=0-3",
                "a,4",
                "Hostname;Rack",
                "NODELIST",
                "hosts:",
                "- a",
                "[compute]",
                "a 4 all.q@a UNDEFINED",
                "NodeName=n[1-4] CPUs=4",
                "10.0.0.1 a"
            })
    void refusesAFileOfAnotherFormByItsLine(String line) throws IOException {
        Path file = Files.writeString(folder.resolve("hosts"), "# ours\n" + line + "\nb\n");

        assertThatThrownBy(() -> Hosts.read(file)).hasMessageContainingAll("line 2", "one host on a line");
    }

    @Test
    void theAllocationOfPbsIsItsNodeFileWhereThatCanBeRead() throws IOException {
        Path file = Files.writeString(folder.resolve("nodes"), "x1.hsn\nx1.hsn\nx2.hsn\n");

        assertThat(Hosts.allocated(Map.of("PBS_NODEFILE", file.toString()))).containsExactly("x1.hsn", "x2.hsn");
        assertThat(Hosts.allocated(Map.of("PBS_NODEFILE", file + "-elsewhere"))).isEmpty();
        assertThat(Hosts.allocated(Map.of())).isEmpty();
    }

    @Test
    void ranksFillTheHostsInOrder() {
        assertThat(Hosts.place(List.of("b", "a", "c"), 2, null)).containsExactly("b", "a");
        assertThat(Hosts.place(List.of("b", "a"), 3, null)).containsExactly("b", "b", "a");
        assertThat(Hosts.place(List.of("b", "a"), 2, 2)).containsExactly("b", "b");
        assertThatThrownBy(() -> Hosts.place(List.of("a"), 2, 1)).hasMessageContaining("do not fit");
    }
}
