package org.linkgauge.internal.platform.host;

import com.sun.jna.LastErrorException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.RunFailure;

/**
 * A hardware thread.
 *
 * @param core the lowest CPU number on the same physical core
 * @param node its NUMA node
 */
public record Cpu(int id, int core, int node) {
    /** The CPUs that the calling thread may use. */
    public static List<Cpu> allowed() {
        return among("/sys", allowedList());
    }

    /** Those of a list that are online, as a sysfs tells of them. */
    public static List<Cpu> among(String sys, String list) {
        Map<Integer, Integer> nodes = new HashMap<>();
        new Numa(sys).cpus().forEach((node, ids) -> ids.forEach(id -> nodes.put(id, node)));
        List<Integer> ids = parseList(list);
        Proc.read(sys + "/devices/system/cpu/online").map(Cpu::parseList).ifPresent(ids::retainAll);
        return ids.stream()
                .map(id -> new Cpu(id, coreOf(sys, id), nodes.getOrDefault(id, 0)))
                .toList();
    }

    /** The allowed CPUs as the kernel writes them, such as {@code 0-3,8}. */
    public static String allowedList() {
        return Proc.field("/proc/thread-self/status", "Cpus_allowed_list")
                .orElseThrow(() -> new RunFailure("cannot read /proc/thread-self/status; Linkgauge needs Linux"));
    }

    /** Binds the calling thread, and the threads that it starts from now on, to this CPU. */
    public void pin() {
        long[] mask = new long[id / Long.SIZE + 1];
        mask[id / Long.SIZE] = 1L << (id % Long.SIZE);
        try {
            Libc.sched_setaffinity(0, (long) mask.length * Long.BYTES, mask);
        } catch (LastErrorException e) {
            throw new RunFailure("cannot pin to CPU " + id + ": " + e.getMessage(), e);
        }
    }

    private static int coreOf(String sys, int id) {
        return Proc.read(sys + "/devices/system/cpu/cpu" + id + "/topology/thread_siblings_list")
                .map(siblings -> parseList(siblings).get(0))
                .orElse(id);
    }

    static List<Integer> parseList(String text) {
        List<Integer> ids = new ArrayList<>();
        for (String range : text.split(",", -1)) {
            if (!range.isEmpty()) {
                String[] ends = range.split("-", 2);
                IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                        .forEach(ids::add);
            }
        }
        return ids;
    }
}
