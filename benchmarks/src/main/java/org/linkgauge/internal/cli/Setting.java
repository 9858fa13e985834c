package org.linkgauge.internal.cli;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Counts;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.UsageException;

/**
 * An option: {@code --NAME} on the command line and {@code NAME} in a profile.
 *
 * @param label what help shows for its value
 * @param fallback its value when nothing sets it, if it has one
 * @param parser makes its value from the texts given for it, or throws a UsageException
 */
record Setting<T>(
        String name,
        Form form,
        String label,
        String description,
        @Nullable String fallback,
        Function<List<String>, T> parser) {
    /** How often it is given. */
    enum Form {
        SWITCH,
        ONCE,
        REPEATED
    }

    /** One value. A profile's array counts as its items with commas between. */
    static <T> Setting<T> of(String name, String label, String description, Function<String, T> parser) {
        return new Setting<>(name, Form.ONCE, label, description, null, texts -> parser.apply(String.join(",", texts)));
    }

    /** Items with commas between, in one flag or several. */
    static <T> Setting<List<T>> list(String name, String label, String description, Function<String, List<T>> parser) {
        return new Setting<>(
                name, Form.REPEATED, label, description, null, texts -> parser.apply(String.join(",", texts)));
    }

    /** One item in each flag, so that an item may hold commas. */
    static <T> Setting<List<T>> repeated(String name, String label, String description, Function<String, T> parser) {
        return new Setting<>(
                name,
                Form.REPEATED,
                label,
                description,
                null,
                texts -> texts.stream().map(parser).toList());
    }

    static Setting<Integer> count(String name, String description, int least, int most) {
        return of(name, "N", description, text -> Counts.parse(text, least, most));
    }

    static Setting<Boolean> toggle(String name, String description) {
        Function<List<String>, Boolean> parser =
                texts -> Names.choose("value", String.join(",", texts), List.of("true", "false"))
                        .equals("true");
        return new Setting<>(name, Form.SWITCH, "", description, "false", parser);
    }

    /** A parser of names with commas between. */
    static <T> Function<String, List<T>> each(Function<String, T> parser) {
        return text -> Arrays.stream(text.split(",", -1)).map(parser).distinct().toList();
    }

    Setting<T> orElse(String value) {
        return new Setting<>(name, form, label, description, value, parser);
    }

    /** Parses texts; {@code origin} says in a message where they stood. */
    T parse(List<String> texts, String origin) {
        try {
            return parser.apply(texts);
        } catch (UsageException e) {
            throw new UsageException(origin + ": " + e.getMessage(), e);
        }
    }
}
