package org.linkgauge.internal.common;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Words for a command line that a shell will read. */
public final class Shell {
    private static final Pattern NOT_QUOTABLE = Pattern.compile("['!\\\\\n]");

    private Shell() {}

    public static String quote(String word) {
        return word.matches("[\\w./=:,+@%-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /**
     * A command for a login shell of any family. Quotes do not hide {@code !} or a line break from csh, nor a backslash
     * from fish, so those travel as octal escapes, which /bin/sh turns back.
     */
    public static String forLoginShell(List<String> command) {
        return command.stream()
                .map(word -> NOT_QUOTABLE
                        .matcher(quote(word))
                        .replaceAll(found -> String.format(
                                Locale.ROOT, "\\\\0%03o", (int) found.group().charAt(0))))
                .collect(Collectors.joining(
                        "' '", "exec /bin/sh -c 'eval \"exec $(printf \"%b \" \"$@\")\"' sh '", "'"));
    }
}
