package org.linkgauge.internal.job.control;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.linkgauge.internal.common.RunFailure;

/**
 * What a rank needs to join a job. It holds the secret, so it never goes on a command line.
 *
 * @param networkId the hub's; a rank that shares it dials loopback
 * @param addresses the hub's other addresses
 */
public record Ticket(String networkId, List<String> addresses, int port, String secret, long timeoutMs, Tree tree) {
    /** The environment variable in which a launcher hands it over. */
    public static final String VARIABLE = "LINKGAUGE_TICKET";

    public Ticket(String networkId, List<String> addresses, int port, String secret, long timeoutMs) {
        this(networkId, addresses, port, secret, timeoutMs, Tree.USUAL);
    }

    /** One word, safe in any shell. */
    public String encode() {
        String fields = String.join(
                " ",
                networkId,
                String.join(",", addresses),
                Integer.toString(port),
                secret,
                Long.toString(timeoutMs),
                Integer.toString(tree.fanOut()));
        return Base64.getUrlEncoder().withoutPadding().encodeToString(fields.getBytes(StandardCharsets.UTF_8));
    }

    public static Ticket decode(String text) {
        try {
            String[] fields =
                    new String(Base64.getUrlDecoder().decode(text.strip()), StandardCharsets.UTF_8).split(" ", -1);
            List<String> addresses = fields[1].isEmpty() ? List.of() : List.of(fields[1].split(",", -1));
            return new Ticket(
                    fields[0],
                    addresses,
                    Integer.parseInt(fields[2]),
                    fields[3],
                    Long.parseLong(fields[4]),
                    fields.length > 5 ? new Tree(Integer.parseInt(fields[5])) : Tree.USUAL);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new RunFailure("the job's ticket is damaged", e);
        }
    }

    long timeoutNs() {
        return TimeUnit.MILLISECONDS.toNanos(timeoutMs);
    }

    /** The time between a rank's pings to its children. The other short waits of the control channel follow from it. */
    public long beatNs() {
        return Math.max(timeoutNs() / 30, Math.min(timeoutNs() / 10, TimeUnit.SECONDS.toNanos(1)));
    }

    @Override
    public String toString() {
        return "ticket for port " + port;
    }
}
