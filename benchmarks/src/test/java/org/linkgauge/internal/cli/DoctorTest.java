package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.control.Secrets;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.transport.registry.Transports;

/** What {@code doctor} refuses, and what its file for a bug report withholds. Every planted secret has "zq" in it. */
class DoctorTest {
    private static final PrintWriter NOWHERE = new PrintWriter(Writer.nullWriter());

    private final Invocation invocation = new Invocation(
            List.of("doctor"),
            Map.of(
                    "env", List.of("MINE=zq-it's mine", "PIN=zq", "UCX_TLS=rc,self", "FI_AUTH_KEY=zq-auth"),
                    "ssh", List.of("sshpass -p zq-login ssh"),
                    "launcher-arg", List.of("--export=A=zq-exported")),
            List.of(),
            NOWHERE,
            NOWHERE);
    private final BugReport report = new BugReport(invocation, Map.of("SLURM_JWT", "zq-of-shell", "LANG", "C.UTF-8"));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a rank said zq-it's mine, zq-auth, zq-login, zq-exported and zq-of-shell",
                "Picked up JAVA_TOOL_OPTIONS: -Dzq=1",
                "export AWS_SECRET_ACCESS_KEY=zq/only+there",
                "{\"password\": \"two zq words\"}",
                "Authorization: Basic zq",
                "sent Bearer zq.zq.zq",
                "proxy http://me:zq@proxy:3128 refused",
                "-----BEGIN OPENSSH PRIVATE KEY-----\nzq\n-----END OPENSSH PRIVATE KEY-----",
                "OMPI_MCA_orte_precondition_transports=zq-0123"
            })
    void noSecretThatARankPrintsGetsIn(String line) {
        report.log("tcp", List.of("first words", line, "last words"));

        assertThat(report.text()).contains("first words", "last words").doesNotContain("zq");
    }

    @Test
    void theJobsOwnTicketAndTokenStayOut() {
        String token = "1" + Secrets.token().substring(1);
        String ticket = new Ticket("boot/net", List.of("10.77.0.1"), 4000, token, 1000).encode();
        report.log("tcp", List.of(Ticket.VARIABLE + "=" + ticket, "bad line " + ticket, "got " + token));

        assertThat(report.text()).contains("bad line").doesNotContain(token, ticket.substring(30, 60));
    }

    @Test
    void theLibrariesSettingsAreShownAndOtherVariablesOnlyByName() {
        report.ranks(List.of(new RankRecord(
                0,
                "a",
                1,
                Map.of("kernel", "6.1.0"),
                Map.of("NCCL_DEBUG", "INFO", "FI_OPX_UUID", "zq", "JAVA_TOOL_OPTIONS", "-Xss8m -Dstore=zq-store"),
                List.of("-Dzq"))));
        report.log("tcp", List.of("cannot open zq-store in locale C.UTF-8"));

        assertThat(report.text())
                .contains("UCX_TLS=rc,self", "PIN=(withheld)", "NCCL_DEBUG=INFO", "kernel = 6.1.0", "C.UTF-8")
                .doesNotContain("zq");
    }

    @Test
    void theCommandThatShowsAFaultAgainIsWithoutThemToo() {
        JobSpec spec = new JobSpec(Transports.named("tcp"), null, Map.of(), null, 0, Duration.ZERO);
        String command = VerifyCommand.command(
                invocation, spec, Workload.of("tcp", Patterns.UNIDIRECTIONAL, MemoryPair.parse("host"), 904, 1));
        report.listeningTo(invocation).out().println(command);

        assertThat(command).contains("zq-login");
        assertThat(report.text())
                .contains("linkgauge verify --transport tcp", "--size 904", " --env=UCX_TLS=rc,self ")
                .doesNotContain("zq");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "doctor --out x | is for --thorough",
                "doctor --thorough --out . | is no plain file",
                "doctor --thorough --out no/such/folder | name another file with --out",
                "doctor --transport tcp --device mlx5_0 | does not apply to tcp",
                "doctor --cpu near | write a list as 2,18 or 4-7",
                "run --cpu 1,,2 | write a list as",
                "matrix --cpu 7-4 | from 7 to 8191"
            })
    void badOptionsAreRefusedBeforeAnythingStarts(String command, String expected, @TempDir Path folder) {
        assertThat(InProcess.linkgauge(folder, command).exited(2).err()).contains(expected);
    }
}
