package org.linkgauge.internal.cli;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.TransportOption;
import org.linkgauge.internal.transport.registry.Transports;

/** The options that the transports declare for themselves. */
final class TransportSettings {
    private static final Map<TransportOption, Setting<String>> OF_TRANSPORTS = new LinkedHashMap<>();

    static {
        Transports.options()
                .forEach(option -> OF_TRANSPORTS.put(
                        option,
                        Setting.of(
                                option.name(),
                                option.label(),
                                option.description() + " For " + String.join(", ", Transports.taking(option)) + ".",
                                option.validator())));
    }

    private TransportSettings() {}

    static Setting<String> of(TransportOption option) {
        return requireNonNull(OF_TRANSPORTS.get(option));
    }

    static Collection<Setting<String>> settings() {
        return OF_TRANSPORTS.values();
    }

    /** An option is never ignored in silence: one that no transport takes is refused, and one that some take is noted. */
    static Map<String, String> options(Invocation invocation, List<Transport> transports) {
        List<Operation> operations = invocation.get(SweepSettings.OPERATION);
        for (Operation operation : operations) {
            if (transports.stream()
                    .allMatch(transport -> Transports.lack(transport, operation).isPresent())) {
                throw new UsageException(
                        Transports.lack(transports.get(0), operation).orElseThrow());
            }
        }
        Map<String, String> options = new TreeMap<>(Transports.optionsFor(operations));
        GpuSettings.addOptions(invocation, transports, options);
        OF_TRANSPORTS.forEach((option, setting) -> invocation.find(setting).ifPresent(value -> {
            List<String> without = transports.stream()
                    .filter(transport -> !transport.options().contains(option))
                    .map(Transport::name)
                    .toList();
            String text = "--" + option.name() + " is for " + String.join(", ", Transports.taking(option))
                    + ", and does not apply to " + String.join(", ", without);
            if (without.size() == transports.size()) {
                throw new UsageException(text + "; leave it out, or set the library's own variables with --env");
            }
            if (!without.isEmpty()) {
                invocation.err().println("Note: " + text + ".");
            }
            options.put(option.name(), value);
        }));
        return options;
    }
}
