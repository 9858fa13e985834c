package org.linkgauge.internal.job.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.linkgauge.internal.common.UsageException;

/** What holds for any list of hosts. */
class HostListsTest {
    @Provide
    Arbitrary<List<String>> names() {
        return Arbitraries.strings()
                .withChars("abn019.-")
                .ofMaxLength(8)
                .map(rest -> "h" + rest)
                .list()
                .uniqueElements()
                .ofMinSize(1)
                .ofMaxSize(30);
    }

    @Property
    void aListReadsAsItWasWritten(@ForAll("names") List<String> names, @ForAll boolean spaced) {
        assertThat(Hosts.parse(String.join(spaced ? " , " : ",", names))).isEqualTo(names);
    }

    @Property(tries = 50)
    void eachKindOfHostFileGivesTheSameHosts(@ForAll("names") List<String> names, @ForAll @IntRange(max = 4) int kind)
            throws IOException {
        String line = List.of(
                        "%s\n",
                        "%s slots=4 max_slots=8\n", "%s:4 binding=user:0,1\r\n", "%1$s\n%1$s\n", "\t%s # spare\n\n")
                .get(kind);
        Path file = Files.createTempFile("hosts", null);
        try {
            Files.writeString(file, names.stream().map(line::formatted).collect(Collectors.joining()));
            assertThat(Hosts.read(file)).isEqualTo(names);
        } finally {
            Files.delete(file);
        }
    }

    @Property
    void aRangeKeepsItsOrderAndItsZeros(
            @ForAll @IntRange(max = 2000) int first,
            @ForAll @IntRange(max = 120) int more,
            @ForAll @IntRange(min = 1, max = 5) int width) {
        IntFunction<String> digits = number ->
                "0".repeat(Math.max(0, width - Integer.toString(number).length())) + number;
        assertThat(Hosts.parse("n[" + digits.apply(first) + "-" + digits.apply(first + more) + "]-ib,login"))
                .isEqualTo(Stream.concat(
                                IntStream.rangeClosed(first, first + more)
                                        .mapToObj(number -> "n" + digits.apply(number) + "-ib"),
                                Stream.of("login"))
                        .toList());
    }

    @Property(tries = 2000)
    void anyTextIsRefusedOrGivesNamesThatNoShellOrOptionParserActsOn(
            @ForAll
                    @StringLength(max = 10)
                    @Chars({'a', '1', '2', '[', ']', '-', ',', ';', ' ', ':', '$', '\'', '`', '\n', '@'})
                    String text) {
        try {
            assertThat(Hosts.parse(text)).isNotEmpty().allMatch(name -> name.matches("[a12:][a12:@-]*"));
        } catch (UsageException refused) {
            assertThat(refused).hasMessageContaining("'");
        }
    }

    @Property
    void ranksFillTheHostsEvenlyAndInOrder(
            @ForAll("names") List<String> names, @ForAll @IntRange(min = 1, max = 200) int ranks) {
        List<String> placed = Hosts.place(names, ranks, null);
        assertThat(placed).hasSize(ranks).isSortedAccordingTo(Comparator.comparing(names::indexOf));
        List<String> used = names.subList(0, Math.min(ranks, names.size()));
        assertThat(used)
                .allSatisfy(name -> assertThat(Collections.frequency(placed, name))
                        .isBetween(ranks / used.size(), (ranks + used.size() - 1) / used.size()));
    }

    @Test
    @Timeout(60)
    void readsTheLongestListAndSlurmsAllocation() {
        List<String> names = IntStream.range(0, Hosts.MAX_HOSTS)
                .mapToObj(number -> "node" + number)
                .toList();
        assertThat(Hosts.parse(String.join(",", names))).isEqualTo(names);
        assertThat(Hosts.allocated(Map.of("SLURM_JOB_NODELIST", "gpu-[09-10],n7")))
                .containsExactly("gpu-09", "gpu-10", "n7");
        assertThat(Hosts.allocated(Map.of())).isEmpty();
    }
}
