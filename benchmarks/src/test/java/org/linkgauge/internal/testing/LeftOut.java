package org.linkgauge.internal.testing;

import java.util.Set;
import java.util.TreeSet;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Lists, after the tests, those that lacked something. */
public final class LeftOut implements TestExecutionListener {
    private final Set<String> lines = new TreeSet<>();

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            String name = test.getSource()
                    .map(source -> source instanceof MethodSource method
                            ? method.getJavaClass().getSimpleName() + "." + method.getMethodName()
                            : ((ClassSource) source).getJavaClass().getSimpleName())
                    .orElseThrow();
            lines.add("Left out: " + name + ", which "
                    + result.getThrowable().orElseThrow().getMessage().replace("Assumption failed: ", ""));
        }
    }

    @Override
    public void testPlanExecutionFinished(TestPlan plan) {
        lines.forEach(System.out::println);
        lines.clear();
    }
}
