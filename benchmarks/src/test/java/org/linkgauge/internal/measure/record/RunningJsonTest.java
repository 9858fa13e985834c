package org.linkgauge.internal.measure.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;

class RunningJsonTest {
    @Test
    void everySnapshotIsWhatJacksonWouldWriteWhateverItsLabel() {
        List<Result> snapshots = new ArrayList<>();
        Recording recording = new Recording(
                new Recording.Heading("run", List.of("run"), "\"jobs\":[],\"points\":[]", Map.of()), snapshots::add);
        Workload small = Workload.of("tcp", Patterns.PING_PONG, MemoryPair.parse("host"), 8, null);
        recording.plan(List.of(
                Point.planned(small.key(), small.scale()),
                Point.planned(small.ofSize(16).key(), small.scale())));
        recording.add(new JobRecord("tcp", 1, List.of()));
        recording.update(small.key(), point -> point.failed("it broke"));
        recording.fail("tcp", "it broke");

        RunningJson running = new RunningJson();
        assertThat(snapshots)
                .hasSize(3)
                .allSatisfy(result -> assertThat(running.render(result)).isEqualTo(Json.compact(result) + "\n"));
    }
}
