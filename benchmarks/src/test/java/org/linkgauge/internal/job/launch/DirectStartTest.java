package org.linkgauge.internal.job.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DirectStartTest {
    @ParameterizedTest
    @ValueSource(strings = {"PALS_APID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "SLURM_STEP_ID"})
    void twoJobsInOneFolderDoNotMeet(String variable) {
        assertThat(rendezvous(variable, "1")).isNotEqualTo(rendezvous(variable, "2"));
    }

    @Test
    void aFileOfPalsThatCannotBeReadIsNamed() {
        assertThatThrownBy(() -> DirectStart.detect(Map.of("PALS_RANKID", "1", "PALS_APINFO", "gone"), Path.of(".")))
                .hasMessageContainingAll("PALS_APINFO, gone", "no such file", "mount");
    }

    private static Path rendezvous(String variable, String value) {
        return DirectStart.detect(Map.of("PMI_RANK", "1", "PMI_SIZE", "2", variable, value), Path.of("."))
                .orElseThrow()
                .rendezvous();
    }
}
