package org.linkgauge.internal.common;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Looks up what a user typed among valid names, in any letter case, and puts names into messages. */
public final class Names {
    private static final int MOST_LISTED = 16;

    private Names() {}

    /** Returns the valid name that was meant; {@code what} is a noun for the message, such as "transport". */
    public static String choose(String what, String typed, Collection<String> valid) {
        String clean = typed.strip().replace('_', '-');
        for (String name : valid) {
            if (name.equalsIgnoreCase(clean)) {
                return name;
            }
        }
        String otherwise =
                valid.size() <= MOST_LISTED ? "choose from " + String.join(", ", valid) : "--help lists the valid ones";
        throw new UsageException(unknown(what, typed, valid, otherwise));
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

    /** Says that a name is unknown. It suggests a valid one if one is close, and otherwise gives other advice. */
    public static String unknown(String what, String typed, Collection<String> valid, String otherwise) {
        return "unknown " + what + " '" + typed + "'; "
                + valid.stream()
                        .filter(name -> close(bare(typed), bare(name)))
                        .min(Comparator.comparingInt(name -> editDistance(bare(typed), bare(name))))
                        .map(name -> "did you mean '" + name + "'?")
                        .orElse(otherwise);
    }

    /** One slip in three letters, or the beginning of the name. */
    private static boolean close(String typed, String name) {
        return editDistance(typed, name) <= Math.max(typed.length(), name.length()) / 3
                || (typed.length() > 2 && name.startsWith(typed));
    }

    private static String bare(String name) {
        return name.strip().toLowerCase(Locale.ROOT).replace('_', '-').replaceFirst("^-+", "");
    }

    /** Two neighbouring letters that are swapped count as one slip. */
    private static int editDistance(String a, String b) {
        int[][] slips = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                slips[i][j] = i == 0 || j == 0
                        ? i + j
                        : Math.min(
                                slips[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1),
                                1 + Math.min(slips[i - 1][j], slips[i][j - 1]));
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    slips[i][j] = Math.min(slips[i][j], slips[i - 2][j - 2] + 1);
                }
            }
        }
        return slips[a.length()][b.length()];
    }
}
