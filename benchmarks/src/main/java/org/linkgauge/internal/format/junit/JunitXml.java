package org.linkgauge.internal.format.junit;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Links;
import org.linkgauge.internal.analysis.compare.Verdict;
import org.linkgauge.internal.common.Xml;
import org.linkgauge.internal.format.text.ComparisonSections;
import org.linkgauge.internal.format.text.Section;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Titles;

/** A comparison as a JUnit report. A test case fails exactly if it makes {@code compare} exit with 1. */
public final class JunitXml {
    private final boolean strict;
    private final StringBuilder cases = new StringBuilder();
    private int tests;
    private int failures;
    private int skipped;

    private JunitXml(boolean strict) {
        this.strict = strict;
    }

    public static String render(Comparison comparison, boolean strict) {
        JunitXml xml = new JunitXml(strict);
        for (Comparison.Row row : comparison.points()) {
            xml.add(row.key(), row.verdict(), ComparisonSections.verdict(row), ComparisonSections.ratios(row));
        }
        for (Links links : comparison.matrices()) {
            Section section = ComparisonSections.links(links);
            boolean gaps = links.missing() > 0 && links.verdict() != Verdict.SLOWER;
            xml.add(links.key(), gaps ? null : links.verdict(), String.join(" ", section.sentences()), section.text());
        }
        for (Comparison.Missing point : comparison.missing()) {
            xml.add(point.key(), point.verdict(), "only in " + point.onlyIn(), point.reason());
        }
        return String.format(Locale.ROOT, """
                <?xml version="1.0" encoding="UTF-8"?>
                <testsuites>
                  <testsuite name="linkgauge compare" tests="%d" failures="%d" errors="0" skipped="%d">
                %s  </testsuite>
                </testsuites>
                """, xml.tests, xml.failures, xml.skipped, xml.cases);
    }

    private void add(PointKey key, @Nullable Verdict verdict, String message, String detail) {
        boolean open = verdict == null || verdict == Verdict.INCONCLUSIVE;
        tests++;
        cases.append("    <testcase classname=\"" + Xml.text(Titles.sweep(key)) + "\" name=\""
                + Xml.text(Titles.point(key)) + "\">\n");
        if (verdict == Verdict.SLOWER || (open && strict)) {
            failures++;
            cases.append("      <failure message=\"" + Xml.text(message) + "\">" + Xml.text(detail) + "</failure>\n");
        } else if (open) {
            skipped++;
            cases.append("      <skipped message=\"" + Xml.text(message) + "\"/>\n");
        }
        cases.append("      <system-out>" + Xml.text(detail) + "</system-out>\n    </testcase>\n");
    }
}
