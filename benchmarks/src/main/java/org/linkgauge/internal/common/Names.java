package org.linkgauge.internal.common;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Looks up what a user typed among valid names, in any letter case, and suggests the nearest for a mistake. */
public final class Names {
    private Names() {}

    /** Returns the valid name that was meant; {@code what} is a noun for the message, such as "transport". */
    public static String choose(String what, String typed, Collection<String> valid) {
        String clean = typed.strip().replace('_', '-');
        for (String name : valid) {
            if (name.equalsIgnoreCase(clean)) {
                return name;
            }
        }
        throw new UsageException("unknown " + what + " '" + typed + "'; did you mean '" + nearest(clean, valid) + "'?"
                + (valid.size() <= 12 ? " Valid: " + String.join(", ", valid) : ""));
    }

    /** Returns the choice whose name was meant. */
    public static <T> T choose(String what, String typed, List<T> choices, Function<T, String> name) {
        List<String> names = choices.stream().map(name).toList();
        return choices.get(names.indexOf(choose(what, typed, names)));
    }

    /** The name of an enum constant on the command line and in files. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A user's text, such that it cannot break a line or steer a terminal. */
    public static String oneLine(String text) {
        return text.replaceAll("\\p{Cc}", " ");
    }

    /** A phrase as the start of a sentence or a title. */
    public static String capital(String phrase) {
        return phrase.isEmpty() ? "" : phrase.substring(0, 1).toUpperCase(Locale.ROOT) + phrase.substring(1);
    }

    /** "a, b, c and 5 more". */
    public static String some(Collection<String> names, int most) {
        return names.stream().limit(most).collect(Collectors.joining(", "))
                + (names.size() > most ? " and " + (names.size() - most) + " more" : "");
    }

    /** "1 pair" or "2 pairs". */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : noun.endsWith("s") ? "es" : "s");
    }

    public static String nearest(String typed, Collection<String> valid) {
        String lower = typed.toLowerCase(Locale.ROOT);
        return Collections.min(valid, Comparator.comparingInt(name -> editDistance(lower, name)));
    }

    private static int editDistance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, 1 + Math.min(row[j], row[j - 1]));
            }
        }
        return row[b.length()];
    }
}
