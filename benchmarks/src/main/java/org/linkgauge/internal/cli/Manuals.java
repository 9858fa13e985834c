package org.linkgauge.internal.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.UsageException;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Writes the man page and the shell completion from the declarations of the commands. The build runs it. */
public final class Manuals {
    private Manuals() {}

    /** Takes the folder to write to. */
    public static void main(String[] arguments) throws IOException {
        Path pages = Files.createDirectories(Path.of(arguments[0], "man/man1"));
        Path completions = Files.createDirectories(Path.of(arguments[0], "bash-completion/completions"));
        Files.writeString(pages.resolve("linkgauge.1"), manPage(parser().getCommandSpec()));
        Files.writeString(completions.resolve("linkgauge"), completion());
    }

    private static CommandLine parser() {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        return new Cli(Cli.COMMANDS, nowhere, nowhere).parser();
    }

    private static String completion() {
        CommandLine parser = parser();
        for (Subcommand command : Cli.COMMANDS) {
            CommandSpec spec =
                    requireNonNull(parser.getSubcommands().get(command.name())).getCommandSpec();
            for (Setting<?> setting : command.settings()) {
                List<String> choices = choices(setting);
                if (!choices.isEmpty()) {
                    OptionSpec option = spec.findOption(setting.name());
                    // The script keeps the choices in a variable that is named after the label.
                    spec.remove(option)
                            .addOption(option.toBuilder()
                                    .paramLabel(setting.name())
                                    .completionCandidates(choices)
                                    .build());
                }
            }
        }
        return AutoComplete.bash("linkgauge", parser);
    }

    /** An option that takes only certain names lists them in its help: they are the words there that it accepts. */
    private static List<String> choices(Setting<?> setting) {
        if (setting.form() == Setting.Form.SWITCH || accepts(setting, "no-such-name")) {
            return List.of();
        }
        return Stream.of((setting.label() + " " + setting.description()).split("[^a-z0-9-]+", -1))
                .filter(word -> word.matches("[a-z].*") && accepts(setting, word))
                .distinct()
                .toList();
    }

    private static boolean accepts(Setting<?> setting, String word) {
        try {
            setting.parse(List.of(word), setting.name());
            return true;
        } catch (UsageException refused) {
            return false;
        }
    }

    private static String manPage(CommandSpec root) {
        StringBuilder page = new StringBuilder(
                """
                .TH LINKGAUGE 1 "" "Linkgauge %s"
                .ad l
                .nh
                .SH NAME
                linkgauge \\- %s
                .SH SYNOPSIS
                .B linkgauge
                .I COMMAND
                .RI [ OPTION ...]
                .br
                .B linkgauge \\-\\-version
                .SH COMMANDS
                """.formatted(Installation.version(), roff(root.usageMessage().description())));
        root.subcommands().values().forEach(command -> addCommand(page, command.getCommandSpec()));
        return page
                + """
                .SH ENVIRONMENT
                .TP
                .B JAVA_HOME
                The Java runtime, 17 or later. Default: the one on PATH.
                .TP
                .B %s
                A folder of adapters from build\\-adapters, which come before those of the installation.
                .SH EXIT STATUS
                %s
                .SH SEE ALSO
                The folder docs of the installation.
                """.formatted(
                                Installation.ADAPTERS,
                                roff(root.usageMessage().footer()).replace("Exit status: ", ""));
    }

    private static void addCommand(StringBuilder page, CommandSpec command) {
        page.append(".SS ").append(roff(command.qualifiedName()));
        command.positionalParameters().forEach(operand -> page.append(' ').append(roff(operand.paramLabel())));
        page.append('\n').append(roff(command.usageMessage().description())).append('\n');
        for (OptionSpec option : command.options()) {
            if (!option.usageHelp()) {
                String value = option.arity().max() == 0 ? "" : " \\fI" + roff(option.paramLabel()) + "\\fR";
                page.append(".TP\n\\fB" + roff(String.join(", ", option.names())) + "\\fR" + value + "\n");
                page.append(roff(option.description())).append('\n');
            }
        }
    }

    /** The mark in front keeps a full stop or an apostrophe from starting a request.  */
    private static String roff(String... lines) {
        return "\\&" + String.join(" ", lines).strip().replace("\\", "\\e").replace("-", "\\-");
    }
}
