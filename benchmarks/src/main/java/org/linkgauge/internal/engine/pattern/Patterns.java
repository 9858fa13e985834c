package org.linkgauge.internal.engine.pattern;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.result.PatternInfo;

/** Finds the exchange of each {@link PatternInfo}. */
public final class Patterns {
    private static final Map<String, Pattern> BY_NAME =
            PatternInfo.ALL.stream().collect(Collectors.toMap(PatternInfo::name, Patterns::create));

    public static final Pattern PING_PONG = named(PatternInfo.PING_PONG.name());
    public static final Pattern UNIDIRECTIONAL = named(PatternInfo.UNIDIRECTIONAL.name());
    public static final Pattern ALL_TO_ALL = named(PatternInfo.ALL_TO_ALL.name());
    public static final Pattern LOADED = named(PatternInfo.LOADED.name());

    /** Only for making a load, so users cannot name it, and no result holds it. */
    public static final Pattern INCAST = new IncastPattern();

    /** The names of LinkTest and of MPI. */
    private static final Map<String, String> ALIASES = Map.of("semidirectional", "pingpong", "bcast", "broadcast");

    private Patterns() {}

    /** A write arrives as a message does, so only reads need steps of their own. */
    public static Pattern named(String name, Operation operation) {
        return operation == Operation.READ ? new ReadPattern(named(name)) : named(name);
    }

    public static Pattern named(String name) {
        return name.equals(IncastPattern.NAME) ? INCAST : requireNonNull(BY_NAME.get(name), name);
    }

    /** The pattern that a user means. */
    public static Pattern parse(String name) {
        UnaryOperator<String> bare =
                text -> text.strip().toLowerCase(Locale.ROOT).replaceAll("(?<=\\w)[-_](?=\\w)", "");
        String meant = ALIASES.getOrDefault(bare.apply(name), bare.apply(name));
        return named(PatternInfo.ALL.stream()
                .filter(info -> bare.apply(info.name()).equals(meant))
                .findFirst()
                .orElseGet(() -> Names.choose("pattern", name, PatternInfo.ALL, PatternInfo::name))
                .name());
    }

    private static Pattern create(PatternInfo info) {
        if (info.ofLibrary()) {
            return new CollectivePattern(info);
        }
        if (info.name().equals(PatternInfo.LOADED.name())) {
            return new PingPongPattern(info);
        }
        try {
            return Class.forName(Patterns.class.getPackageName() + "." + info.benchmark() + "Pattern")
                    .asSubclass(Pattern.class)
                    .getDeclaredConstructor(PatternInfo.class)
                    .newInstance(info);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the pattern " + info.name() + " has no class", e);
        }
    }
}
