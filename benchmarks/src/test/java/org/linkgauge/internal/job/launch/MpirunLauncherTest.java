package org.linkgauge.internal.job.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class MpirunLauncherTest {
    @Test
    void palsGetsTheHostsInOrderAndBindsNothing() {
        assertThat(forPals("b", "b", "a")).containsExactly("--cpu-bind", "none", "--ppn", "2", "--hosts", "b,a");
    }

    @Test
    void whatPalsWouldPlaceOtherwiseIsRefused() {
        assertThatThrownBy(() -> forPals("a", "b", "b")).hasMessageContaining("--ranks-per-host");
        assertThatThrownBy(() -> forPals("a", "b", "a")).hasMessageContaining("--ranks-per-host");
    }

    private static List<String> forPals(String... hosts) {
        return new MpirunLauncher(new LaunchSpec(
                        LaunchSpec.Kind.MPIRUN,
                        hosts.length,
                        List.of(hosts),
                        null,
                        null,
                        List.of("ssh"),
                        List.of(),
                        RankProgram.standard()))
                .palsArguments();
    }
}
