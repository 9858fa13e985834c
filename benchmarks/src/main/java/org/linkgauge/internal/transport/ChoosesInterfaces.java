package org.linkgauge.internal.transport;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A transport whose library chooses among the network interfaces by itself. */
public interface ChoosesInterfaces {
    /** The option that has it take another interface in place of some, unless an option or a variable already says which. */
    Optional<String> avoiding(
            List<String> interfaces, String other, Map<String, String> options, Predicate<String> isSet);
}
