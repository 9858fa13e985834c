package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses a command line, runs its command, and turns every error into one message and an exit status. */
final class Cli {
    static final List<Subcommand> COMMANDS = List.of(
            new RunCommand(),
            new MatrixCommand(),
            new VerifyCommand(),
            new LinkTestCommand(),
            new CompareCommand(),
            new AbCommand(),
            new ReportCommand(),
            new ExportCommand(),
            new BuildAdaptersCommand(),
            new DoctorCommand());

    private final List<Subcommand> commands;
    private final PrintWriter out;
    private final PrintWriter err;

    Cli(List<Subcommand> commands, PrintWriter out, PrintWriter err) {
        this.commands = commands;
        this.out = out;
        this.err = err;
    }

    int run(List<String> arguments) {
        try {
            return dispatch(arguments);
        } catch (ParameterException e) {
            return fail(ExitStatus.USAGE, explain(e));
        } catch (UsageException | InvalidPathException e) {
            return fail(ExitStatus.USAGE, String.valueOf(e.getMessage()));
        } catch (RunFailure e) {
            return fail(ExitStatus.FAILED, RunFailure.explain(e));
        } finally {
            out.flush();
            err.flush();
        }
    }

    private int dispatch(List<String> arguments) {
        // Building the options of all commands would add a tenth to the time to start.
        List<Subcommand> named = commands.stream()
                .filter(command -> arguments.indexOf(command.name()) == 0)
                .toList();
        CommandLine parser = parser(named.isEmpty() ? commands : named);
        ParseResult parsed = parser.parseArgs(arguments.toArray(String[]::new));
        if (CommandLine.printHelpIfRequested(parsed)) {
            return ExitStatus.FINE;
        }
        if (!parsed.hasSubcommand()) {
            parser.usage(err);
            return ExitStatus.USAGE;
        }
        ParseResult flags = parsed.subcommand();
        Subcommand command = Names.choose("command", flags.commandSpec().name(), commands, Subcommand::name);
        List<String> operands = flags.matchedPositionalValue(0, List.of());
        return command.run(GpuSettings.withUsualMemory(
                command, new Invocation(arguments, given(command, flags), operands, out, err)));
    }

    /** A flag replaces the profile's value, except that {@code --env} adds to the profile's variables. */
    static Map<String, List<String>> given(Subcommand command, ParseResult flags) {
        Map<String, List<String>> given = new HashMap<>();
        if (flags.hasMatchedOption("--class-path")) {
            LaunchSettings.CLASS_PATH.parse(List.of(flags.matchedOptionValue("--class-path", "")), "--class-path");
        }
        if (flags.hasMatchedOption("--profile")) {
            given.putAll(Profile.read(flags.matchedOptionValue("--profile", ""), command.settings()));
        }
        for (Setting<?> setting : command.settings()) {
            OptionSpec option = flags.matchedOption("--" + setting.name());
            if (option != null) {
                List<String> texts = setting.form() == Setting.Form.SWITCH
                        ? List.of(option.getValue().toString())
                        : option.originalStringValues();
                setting.parse(texts, option.longestName());
                List<String> kept =
                        setting.equals(LaunchSettings.ENV) ? given.getOrDefault(setting.name(), List.of()) : List.of();
                given.put(
                        setting.name(),
                        Stream.concat(kept.stream(), texts.stream()).toList());
            }
        }
        return given;
    }

    CommandLine parser() {
        return parser(commands);
    }

    private CommandLine parser(List<Subcommand> commands) {
        CommandSpec root = spec("linkgauge", "Measures the latency and bandwidth of interconnects.");
        root.version("linkgauge " + Installation.build());
        root.addOption(OptionSpec.builder("-V", "--version")
                .versionHelp(true)
                .description("Show the version.")
                .build());
        root.usageMessage().footer("", "Exit status: 0 fine, 1 a finding, 2 bad usage or input, 3 the run failed.");
        for (Subcommand command : commands) {
            CommandSpec spec = spec(command.name(), command.summary());
            command.settings().forEach(setting -> spec.addOption(option(setting, command.aliases(setting))));
            command.operands()
                    .ifPresent(label -> spec.addPositional(PositionalParamSpec.builder()
                            .paramLabel(label)
                            .hideParamSyntax(true)
                            .type(List.class)
                            .auxiliaryTypes(String.class)
                            .build()));
            root.addSubcommand(command.name(), spec);
        }
        return new CommandLine(root)
                .setExpandAtFiles(false)
                .setInterpolateVariables(false)
                .setOut(out)
                .setErr(err);
    }

    private static CommandSpec spec(String name, String summary) {
        CommandSpec spec = CommandSpec.create().name(name);
        spec.usageMessage()
                .description(summary)
                .abbreviateSynopsis(true)
                .sortOptions(false)
                .width(110)
                .longOptionsMaxWidth(28);
        return spec.addOption(OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Show this help.")
                .build());
    }

    private static OptionSpec option(Setting<?> setting, List<String> aliases) {
        boolean showFallback = setting.fallback() != null && setting.form() != Setting.Form.SWITCH;
        String description = setting.description() + (showFallback ? " Default: " + setting.fallback() + "." : "");
        OptionSpec.Builder option = OptionSpec.builder("--" + setting.name(), aliases.toArray(String[]::new))
                .description(description);
        return switch (setting.form()) {
            case SWITCH -> option.type(boolean.class).build();
            case ONCE -> option.type(String.class).paramLabel(setting.label()).build();
            case REPEATED ->
                option.type(List.class)
                        .auxiliaryTypes(String.class)
                        .paramLabel(setting.label())
                        .build();
        };
    }

    private static String explain(ParameterException error) {
        CommandSpec spec = error.getCommandLine().getCommandSpec();
        String help = "see '" + spec.qualifiedName() + " --help'";
        if (error instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String typed = unmatched.getUnmatched().get(0).split("=", 2)[0];
            if (spec.parent() == null && !typed.startsWith("-")) {
                return Names.unknown("command", typed, spec.subcommands().keySet(), help);
            }
            if (spec.parent() != null && typed.startsWith("-")) {
                return Names.unknown("option", typed, spec.optionsMap().keySet(), help);
            }
        }
        return error.getMessage() + "; " + help;
    }

    private int fail(int status, String message) {
        err.println("linkgauge: " + message);
        return status;
    }
}
