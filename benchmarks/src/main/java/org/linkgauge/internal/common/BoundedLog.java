package org.linkgauge.internal.common;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Lines of text within a number of characters. The first say how something began, and the last why it ended. */
public final class BoundedLog {
    private static final int LONGEST_LINE = 2000;

    private final int half;
    private final List<String> head = new ArrayList<>();
    private final Deque<String> tail = new ArrayDeque<>();
    private int headSize;
    private int tailSize;
    private long leftOut;

    public BoundedLog(int mostCharacters) {
        half = mostCharacters / 2;
    }

    /** Any thread may call it. */
    public synchronized void add(String whole) {
        String line = whole.length() > LONGEST_LINE ? whole.substring(0, LONGEST_LINE) + " [cut]" : whole;
        if (headSize < half) {
            head.add(line);
            headSize += line.length() + 1;
            return;
        }
        tail.add(line);
        for (tailSize += line.length() + 1; tailSize > half; leftOut++) {
            tailSize -= tail.remove().length() + 1;
        }
    }

    /** Adds lines up to the end of a text, without ever holding a long one whole. */
    public void addAll(Reader text) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = text.read(); next >= 0; next = text.read()) {
            if (next == '\n') {
                add(line.toString());
                line.setLength(0);
            } else if (next != '\r' && line.length() <= LONGEST_LINE) {
                line.append((char) next);
            }
        }
        if (!line.isEmpty()) {
            add(line.toString());
        }
    }

    public synchronized List<String> lines() {
        List<String> lines = new ArrayList<>(head);
        if (leftOut > 0) {
            lines.add("[" + leftOut + " lines are left out here]");
        }
        lines.addAll(tail);
        return lines;
    }
}
