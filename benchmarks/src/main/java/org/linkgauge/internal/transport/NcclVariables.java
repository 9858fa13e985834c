package org.linkgauge.internal.transport;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Proc;

/**
 * NCCL's variables as the user and the site have set them, and those that give its traffic the classes asked for.
 *
 * @param files NCCL's configuration files, of which the first to set a variable counts
 * @param ports those of the host
 */
public record NcclVariables(Map<String, String> environment, List<String> files, List<RdmaPort> ports) {
    private static final String CONTROL = "NCCL_IB_FIFO_TC";
    private static final String NETWORK = "NCCL_NET";

    public static NcclVariables ofThisProcess() {
        String own = System.getenv().getOrDefault("NCCL_CONF_FILE", "");
        return new NcclVariables(
                System.getenv(),
                List.of(own.isEmpty() ? System.getProperty("user.home") + "/.nccl.conf" : own, "/etc/nccl.conf"),
                RdmaPort.under(RdmaPort.DEVICES));
    }

    public Optional<String> get(String name) {
        return Optional.ofNullable(environment.get(name))
                .or(() -> files.stream()
                        .flatMap(file -> Proc.read(file).stream())
                        .flatMap(String::lines)
                        .filter(line -> line.startsWith(name + "="))
                        .map(line -> line.substring(name.length() + 1))
                        .findFirst());
    }

    /**
     * What to set for a rank's options. Only NCCL's verbs network has classes, so it is demanded: NCCL then fails rather
     * than take another. Without a class of their own, clear-to-send messages follow the data.
     */
    public Map<String, String> forClasses(LinkSetup setup) {
        Map<String, String> variables = new TreeMap<>();
        TrafficClasses.number(setup).ifPresent(value -> variables.put("NCCL_IB_TC", value.toString()));
        setup.option(TrafficClasses.CONTROL_CLASS).ifPresent(value -> variables.put(CONTROL, value));
        boolean needsRoce = !variables.isEmpty();
        setup.option(TrafficClasses.SERVICE_LEVEL).ifPresent(value -> variables.put("NCCL_IB_SL", value));
        if (variables.isEmpty()) {
            return variables;
        }
        if (!setup.severalHosts()) {
            throw new RunFailure(
                    "within one host NCCL uses no network, so it cannot set a traffic class or service level; add hosts");
        }
        if (needsRoce) {
            requireRoce();
        }
        variables.putAll(Map.of(NETWORK, "IB", "NCCL_MNNVL_ENABLE", "0"));
        for (String name : List.of(CONTROL, NETWORK)) {
            String own = environment.getOrDefault(name, "").strip();
            if (variables.containsKey(name) && !own.isEmpty() && !own.equalsIgnoreCase(variables.get(name))) {
                throw new RunFailure("the classes asked for need " + name + "=" + variables.get(name)
                        + ", and it is set to " + own + "; unset it, or leave out the option");
            }
        }
        return variables;
    }

    /** {@code library} is as "NCCL 2.22.3". */
    public static void requireControlClass(LinkSetup setup, String library) {
        setup.option(TrafficClasses.CONTROL_CLASS).ifPresent(value -> {
            // Before 2.24, the value 0 stands for none.
            int[] least = value.equals("0") ? new int[] {2, 24} : new int[] {2, 22};
            int[] version = Arrays.stream(library.replace("NCCL ", "").split("\\.", -1))
                    .mapToInt(Integer::parseInt)
                    .toArray();
            if (Arrays.compare(version, least) < 0) {
                throw new RunFailure(library + " would ignore --control-traffic-class " + value + "; that needs NCCL 2."
                        + least[1] + " or later");
            }
        });
    }

    private void requireRoce() {
        String choice = get("NCCL_IB_HCA").orElse("");
        for (RdmaPort port : ports) {
            if (port.fault().isEmpty() && !port.isEthernet() && mayTake(choice, port)) {
                throw new RunFailure(
                        "NCCL may take the InfiniBand port " + port + ", and sets traffic classes only on RoCE;"
                                + " give --service-level, or name RoCE ports with --env NCCL_IB_HCA=");
            }
        }
    }

    /** NCCL_IB_HCA lists beginnings of names, each with a port or without. After ^ it excludes, and after = names are whole. */
    private static boolean mayTake(String choice, RdmaPort port) {
        boolean excluding = choice.startsWith("^");
        boolean whole = choice.startsWith("=", excluding ? 1 : 0);
        List<List<String>> entries = Arrays.stream(
                        choice.replaceFirst("^\\^?=?", "").split(",", -1))
                .map(entry -> List.of(entry.split(":", -1)))
                .filter(entry -> !entry.get(0).isEmpty())
                .toList();
        boolean listed = entries.isEmpty()
                || entries.stream()
                        .filter(entry -> whole
                                ? port.device().equals(entry.get(0))
                                : port.device().startsWith(entry.get(0)))
                        .anyMatch(entry -> entry.size() == 1
                                || entry.get(1).isEmpty()
                                || entry.get(1).equals(port.number()));
        return listed != excluding;
    }
}
