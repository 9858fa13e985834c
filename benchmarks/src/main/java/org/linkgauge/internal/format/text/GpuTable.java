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
                .map(GpuTable::sharing)
                .forEach(sentences::add);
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
}
