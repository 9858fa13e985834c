package org.linkgauge.internal.job.launch;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;

/** Reads host lists and host files, and puts ranks on their hosts. */
public final class Hosts {
    public static final int MAX_HOSTS = 100_000;

    private static final int MAX_NAME = 255;
    private static final Pattern NAME = Pattern.compile("[\\w:][\\w.:%@-]*");
    private static final Pattern SLOTS = Pattern.compile("^([^:]+):\\d+$");
    private static final Pattern ITEM = Pattern.compile("(?:\\[[\\d,-]*+]|[^,;])++");
    private static final Pattern BRACKETS = Pattern.compile("\\[([\\d,-]+)]");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");

    /** What could be a host's name, and in a file far more likely belongs to a table or to YAML. */
    private static final Pattern OF_A_TABLE = Pattern.compile("(?i)\\d+|[^:]+:|(host|node)(s|names?|list)?|name");

    private Hosts() {}

    /** Parses {@code a,b} or {@code n[01-16,20]}. A slot count, as in {@code a:4}, is allowed and not used. */
    public static List<String> parse(String text) {
        List<String> hosts = new ArrayList<>();
        ITEM.matcher(text)
                .results()
                .map(item -> item.group().strip())
                .filter(item -> !item.isEmpty())
                .forEach(item -> expand(SLOTS.matcher(item).replaceFirst("$1"), hosts));
        if (hosts.isEmpty()) {
            throw new UsageException("'" + text + "' names no host");
        }
        return hosts.stream().distinct().toList();
    }

    /** Reads a file with a host on each line, as Open MPI, MPICH, PBS and {@code scontrol show hostnames} write it. */
    public static List<String> read(Path file) {
        Set<String> hosts = new LinkedHashSet<>();
        List<String> lines = TextFiles.read("host file", file).lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i)
                    .replace("\"", "")
                    .replaceFirst("#.*", "")
                    .replaceAll("\\h+[A-Za-z][\\w-]*\\h*=\\h*\\S+", "")
                    .replaceAll("\\h+", " ")
                    .strip();
            try {
                if (!line.matches("[,; ]*")) {
                    List<String> names = parse(line);
                    names.stream()
                            .filter(OF_A_TABLE.asMatchPredicate())
                            .findFirst()
                            .ifPresent(word -> {
                                throw new UsageException(
                                        "'" + word + "' looks like a heading or a count, and not a host");
                            });
                    hosts.addAll(names);
                    requireFew(hosts);
                }
            } catch (UsageException e) {
                throw new UsageException(
                        file + ", line " + (i + 1) + ": " + e.getMessage()
                                + "; write one host on a line, and # before a comment",
                        e);
            }
        }
        if (hosts.isEmpty()) {
            throw new UsageException("the host file " + file + " names no host");
        }
        return List.copyOf(hosts);
    }

    /** The host of each rank. Ranks fill the hosts in order: {@code perHost} on each, or as few as will do. */
    public static List<String> place(List<String> hosts, int ranks, @Nullable Integer perHost) {
        if (hosts.isEmpty()) {
            return hosts;
        }
        if (perHost != null && (long) perHost * hosts.size() < ranks) {
            throw new UsageException(
                    ranks + " ranks do not fit on " + hosts.size() + " host(s) with --ranks-per-host " + perHost);
        }
        int spread = Math.min(ranks, hosts.size());
        return IntStream.range(0, ranks)
                .mapToObj(rank -> hosts.get(perHost != null ? rank / perHost : (int) ((long) rank * spread / ranks)))
                .toList();
    }

    /** The nodes of the Slurm or PBS allocation that this process is in, if any. */
    public static List<String> allocated(Map<String, String> environment) {
        String nodes = environment.getOrDefault("SLURM_JOB_NODELIST", "");
        // PBS hands the variable to all of a job's nodes, and the file only to the first.
        Path file = Path.of(environment.getOrDefault("PBS_NODEFILE", ""));
        return !nodes.isBlank() ? parse(nodes) : Files.isRegularFile(file) ? read(file) : List.of();
    }

    private static void requireFew(Collection<String> hosts) {
        if (hosts.size() > MAX_HOSTS) {
            throw new UsageException("a list has at most " + MAX_HOSTS + " hosts");
        }
    }

    private static void expand(String item, List<String> hosts) {
        if (BRACKETS.matcher(item).replaceAll("0").length() > MAX_NAME) {
            throw new UsageException("'" + item.substring(0, 20) + "...' is longer than a host name can be, " + MAX_NAME
                    + " characters");
        }
        Matcher brackets = BRACKETS.matcher(item);
        if (!brackets.find()) {
            if (!NAME.matcher(item).matches()) {
                throw new UsageException("'" + item + "' is not a host name");
            }
            hosts.add(item);
            requireFew(hosts);
            return;
        }
        for (String text : brackets.group(1).split(",", -1)) {
            Matcher range = RANGE.matcher(text);
            int first = range.matches() ? Integer.parseInt(range.group(1)) : -1;
            int last = first < 0 || range.group(2) == null ? first : Integer.parseInt(range.group(2));
            if (first < 0 || last < first) {
                throw new UsageException("'" + text + "' in '" + item + "' is not a rising range, such as 01-16");
            }
            for (int number = first; number <= last; number++) {
                String digits = String.format(Locale.ROOT, "%0" + range.group(1).length() + "d", number);
                expand(item.substring(0, brackets.start()) + digits + item.substring(brackets.end()), hosts);
            }
        }
    }
}
