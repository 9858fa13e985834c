package org.linkgauge.internal.transport;

import java.util.List;
import java.util.function.UnaryOperator;
import org.linkgauge.internal.common.Counts;
import org.linkgauge.internal.common.Names;

/**
 * An option of one or more transports: {@code --NAME VALUE} on the command line, {@code NAME} in a profile.
 *
 * @param label what help shows for the value
 * @param validator returns a value in its standard spelling, or throws a UsageException
 */
public record TransportOption(String name, String label, String description, UnaryOperator<String> validator) {
    public static TransportOption text(String name, String label, String description) {
        return new TransportOption(name, label, description, String::strip);
    }

    public static TransportOption choice(String name, String description, String... choices) {
        return new TransportOption(
                name, String.join("|", choices), description, value -> Names.choose("value", value, List.of(choices)));
    }

    public static TransportOption number(String name, String description, int least, int most) {
        return new TransportOption(name, "N", description, value -> Integer.toString(Counts.parse(value, least, most)));
    }
}
