package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.common.Shell;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** sshd hands a command to the user's login shell, as the argument of {@code -c}. */
class LoginShellsIT {
    private static final List<String> AWKWARD = List.of(
            "hi!there !!",
            "a\nb\n",
            "",
            "it's",
            "\\",
            "\\\\n\\0101\\c",
            "=ls",
            "~",
            "$HOME `true` \"x\" * {a,b} (c) %s");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"bash", "dash", "tcsh", "zsh", "fish"})
    void eachGetsItsArgumentsAsText(String shell) {
        Needs.program(shell, shell);
        String command = Shell.forLoginShell(Program.words("printf <%s>", AWKWARD));

        assertThat(Program.run(folder, "env", List.of("HOME=" + folder, shell, "-c", command))
                        .exited(0)
                        .out())
                .isEqualTo("<" + String.join("><", AWKWARD) + ">");
    }

    @Test
    void ranksStartUnderTcsh() throws IOException {
        Needs.program("tcsh", "tcsh");
        Path ssh = Files.writeString(folder.resolve("ssh"), "for command; do :; done\nexec tcsh -fc \"$command\"\n");
        String text = String.join(" ", AWKWARD);

        Program.Ran ran = Program.linkgauge(
                folder,
                "run --out out --size 8 --hosts localhost",
                Program.BRIEF,
                List.of("--ssh", "sh " + ssh, "--env", "NOTE=" + text));

        assertThat(ran.exited(0).result().jobs().get(0).ranks())
                .hasSize(2)
                .allSatisfy(rank -> assertThat(rank.environment()).containsEntry("NOTE", text));
    }
}
