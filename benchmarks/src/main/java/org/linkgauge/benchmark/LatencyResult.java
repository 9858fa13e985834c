package org.linkgauge.benchmark;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.linkgauge.internal.format.text.LatencyHistogram;
import org.linkgauge.internal.result.Percentiles;
import org.linkgauge.internal.result.Scale;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.Aggregator;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ResultRole;
import org.openjdk.jmh.results.ScalarDerivativeResult;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.util.ListStatistics;

/**
 * The stopwatch's times as a secondary result. Its score and error are those of the iterations' means, and its
 * percentiles are of all samples together.
 */
final class LatencyResult extends Result<LatencyResult> {
    private static final long serialVersionUID = 1;

    private final List<Double> meansNs;
    private final Histogram exchanges;
    private final int messagesPerExchange;
    private final TimeUnit timeUnit;

    LatencyResult(List<Double> meansNs, Histogram exchanges, int messagesPerExchange, TimeUnit timeUnit) {
        super(
                ResultRole.SECONDARY,
                "latency",
                new ListStatistics(meansNs.stream()
                        .mapToDouble(ns -> ns / timeUnit.toNanos(1))
                        .toArray()),
                TimeValue.tuToString(timeUnit) + "/op",
                AggregationPolicy.AVG);
        this.meansNs = meansNs;
        this.exchanges = exchanges;
        this.messagesPerExchange = messagesPerExchange;
        this.timeUnit = timeUnit;
    }

    @Override
    public String extendedInfo() {
        return super.extendedInfo() + "\n" + LatencyHistogram.render(percentiles());
    }

    @Override
    protected Collection<ScalarDerivativeResult> getDerivativeResults() {
        Percentiles.Spread spread = percentiles().spread();
        return Map.of(
                        "p0.50",
                        spread.p50Ns(),
                        "p0.99",
                        spread.p99Ns(),
                        "p0.999",
                        spread.p999Ns(),
                        "p1.00",
                        spread.maxNs())
                .entrySet()
                .stream()
                .filter(percentile -> !percentile.getValue().isNaN())
                .map(percentile -> new ScalarDerivativeResult(
                        label + ":" + percentile.getKey(), percentile.getValue() / timeUnit.toNanos(1), unit, policy))
                .toList();
    }

    @Override
    protected Aggregator<LatencyResult> getThreadAggregator() {
        return getIterationAggregator();
    }

    @Override
    protected Aggregator<LatencyResult> getIterationAggregator() {
        return results -> {
            Histogram sum = new Histogram(exchanges.getNumberOfSignificantValueDigits());
            results.forEach(result -> sum.add(result.exchanges));
            return new LatencyResult(
                    results.stream().flatMap(result -> result.meansNs.stream()).toList(),
                    sum,
                    messagesPerExchange,
                    timeUnit);
        };
    }

    private Percentiles percentiles() {
        return new Percentiles(
                new Scale(messagesPerExchange, 1), exchanges, exchanges.getMinValue(), exchanges.getMaxValue());
    }
}
