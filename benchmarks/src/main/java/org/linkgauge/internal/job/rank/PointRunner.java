package org.linkgauge.internal.job.rank;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * JMH's runner for one point, without the work that JMH would repeat for each: parsing its list of all benchmarks, and
 * wording a progress report that nobody sees. Those take several milliseconds.
 */
final class PointRunner extends Runner {
    private static final OutputFormat SILENT = OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT);
    private static final Map<List<String>, BenchmarkList> LISTS = new ConcurrentHashMap<>();

    /** The options must include exactly one benchmark. */
    PointRunner(Options options) {
        super(options, SILENT);
        try {
            Field list = Runner.class.getDeclaredField("list");
            list.setAccessible(true);
            list.set(this, LISTS.computeIfAbsent(options.getIncludes(), PointRunner::listOf));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this is not the JMH that Linkgauge was built with", e);
        }
    }

    private static BenchmarkList listOf(List<String> includes) {
        return BenchmarkList.fromString(BenchmarkList.defaultList()
                .find(SILENT, includes, List.of())
                .first()
                .toLine());
    }

    @Override
    protected void etaBeforeBenchmark() {}

    @Override
    protected void etaAfterBenchmark(BenchmarkParams params) {}

    @Override
    protected void etaAfterBenchmarks() {}
}
