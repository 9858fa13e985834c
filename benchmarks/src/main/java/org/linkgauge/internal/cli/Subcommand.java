package org.linkgauge.internal.cli;

import java.util.List;
import java.util.Optional;

/** One of the program's commands. */
interface Subcommand {
    String name();

    /** One sentence for help. */
    String summary();

    List<Setting<?>> settings();

    /** Other flags for a setting, with their dashes. */
    default List<String> aliases(Setting<?> setting) {
        return List.of();
    }

    /** What help shows for the arguments that are not options, if it takes any. */
    default Optional<String> operands() {
        return Optional.empty();
    }

    /** Returns the exit status, or throws a UsageException or RunFailure. */
    int run(Invocation invocation);
}
