package org.linkgauge.internal.format.text;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.Names;

/**
 * A titled table with sentences below it, for a terminal, Markdown or the HTML page. Its strings are plain text.
 *
 * @param firstTextColumn the columns before it hold numbers
 * @param headings empty if there is no table
 */
public record Section(
        String title, int firstTextColumn, List<String> headings, List<List<String>> rows, List<String> sentences) {
    static Section prose(String title, List<String> sentences) {
        return new Section(title, 0, List.of(), List.of(), sentences);
    }

    public Section titled(String other) {
        return new Section(other, firstTextColumn, headings, rows, sentences);
    }

    public String text() {
        StringBuilder text = new StringBuilder(Names.oneLine(title)).append('\n');
        if (!rows.isEmpty()) {
            TextTable table = new TextTable(firstTextColumn, headings.toArray(String[]::new));
            rows.forEach(row -> table.add(row.stream().map(Names::oneLine).toArray(String[]::new)));
            text.append(table.render());
        }
        sentences.forEach(sentence -> text.append(Names.oneLine(sentence)).append('\n'));
        return text.toString();
    }

    public String markdown() {
        StringBuilder text = new StringBuilder("### " + escaped(title) + "\n");
        if (!rows.isEmpty()) {
            text.append('\n').append(markdownRow(headings)).append('|');
            IntStream.range(0, headings.size())
                    .forEach(column -> text.append(column < firstTextColumn ? "--:|" : "---|"));
            text.append('\n');
            rows.forEach(row -> text.append(markdownRow(row)));
        }
        sentences.forEach(
                sentence -> text.append('\n').append(escaped(sentence)).append('\n'));
        return text.toString();
    }

    private static String markdownRow(List<String> cells) {
        return cells.stream().map(Section::escaped).collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String escaped(String text) {
        return Names.oneLine(text).replaceAll("[\\\\`*_\\[\\]<>|&~#$]", "\\\\$0");
    }
}
