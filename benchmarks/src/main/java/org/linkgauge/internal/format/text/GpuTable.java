package org.linkgauge.internal.format.text;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.result.Result;

/** Which GPU each rank had, and the state of its links. */
public final class GpuTable {
    private static final int MOST_ROWS = 16;
    private static final List<String> FACTS =
            List.of("gpu_index", "gpu_model", "gpu_uuid", "gpu_pcie", "gpu_nvlink", "gpu_clique");

    private GpuTable() {}

    /** Of the first job that had GPUs, if any had. */
    public static Optional<Section> of(Result result) {
        return result.jobs().stream()
                .map(JobRecord::ranks)
                .filter(ranks -> ranks.stream().anyMatch(rank -> rank.facts().containsKey("gpu_uuid")))
                .findFirst()
                .map(GpuTable::of);
    }

    public static Section of(List<RankRecord> ranks) {
        List<List<String>> rows = ranks.stream()
                .limit(MOST_ROWS)
                .map(rank -> Stream.concat(
                                Stream.of(Integer.toString(rank.rank()), rank.host()),
                                FACTS.stream().map(fact -> rank.facts().getOrDefault(fact, "-")))
                        .toList())
                .toList();
        List<String> sentences = new ArrayList<>();
        Optional.ofNullable(ranks.get(0).facts().get(JobRecord.STAGED_AFTER_FAILURE))
                .ifPresent(how -> sentences.add(
                        "MPI says that it takes GPU memory, but a job failed on its first message in it, so that memory was staged on all hosts: "
                                + how));
        if (ranks.size() > MOST_ROWS) {
            sentences.add("The other " + (ranks.size() - MOST_ROWS) + " ranks are in result.json.");
        }
        ranks.stream()
                .collect(Collectors.groupingBy(
                        rank -> rank.facts().getOrDefault("gpu_uuid", ""), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(sharing -> sharing.size() > 1)
                .limit(MOST_ROWS)
                .map(sharing -> sharing(sharing) + cure(sharing.get(0), ranks))
                .forEach(sentences::add);
        if (ranks.stream().map(RankRecord::host).distinct().count() > 1) {
            ranks.stream()
                    .filter(rank -> "1".equals(rank.facts().get("nccl_cpus")))
                    .findFirst()
                    .ifPresent(rank -> sentences.add("Rank " + rank.rank() + " on " + rank.host()
                            + " has one CPU, which NCCL's network thread must share with it, so the figures are too slow."
                            + " Give each rank two or more; under Slurm, with --cpus-per-task."));
        }
        return new Section(
                "GPUs",
                1,
                List.of("rank", "host", "GPU", "model", "UUID", "PCIe", "NVLink", "clique"),
                rows,
                sentences);
    }

    private static String sharing(List<RankRecord> ranks) {
        return "Ranks "
                + ranks.stream().map(rank -> Integer.toString(rank.rank())).collect(Collectors.joining(", "))
                + " share one GPU on " + ranks.get(0).host()
                + ", so their figures tell nothing of a link between GPUs.";
    }

    /** A GPU is idle if NVML showed no process on it, and no rank has taken it since. */
    private static String cure(RankRecord sharer, List<RankRecord> all) {
        List<RankRecord> neighbours =
                all.stream().filter(rank -> rank.host().equals(sharer.host())).toList();
        List<String> idle = new ArrayList<>(
                List.of(sharer.facts().getOrDefault("gpu_idle", "").split(",", -1)));
        idle.remove("");
        neighbours.forEach(rank -> idle.remove(rank.facts().get("gpu_host_index")));
        if (idle.isEmpty()) {
            return "";
        }
        int visible = Integer.parseInt(sharer.facts().getOrDefault("gpu_visible", "1"));
        long taken = neighbours.stream()
                .map(rank -> rank.facts().get("gpu_uuid"))
                .distinct()
                .count();
        return (idle.size() == 1 ? " GPU " + idle.get(0) + " is" : " GPUs " + String.join(", ", idle) + " are")
                + " idle there. "
                + (visible > taken
                        ? "Leave out --gpu, or give it a GPU for each rank, as --gpu 0,1."
                        : "Rank " + sharer.rank() + " sees only " + visible
                                + "; unset or widen CUDA_VISIBLE_DEVICES, or under Slurm ask for more with --gpus-per-node.");
    }
}
