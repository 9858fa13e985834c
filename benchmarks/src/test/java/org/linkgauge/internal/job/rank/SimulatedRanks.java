package org.linkgauge.internal.job.rank;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.control.Node;
import org.linkgauge.internal.job.control.Reactor;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.job.launch.Launcher;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.platform.host.TcpTraffic;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;
import org.linkgauge.internal.transport.registry.Transports;

/**
 * Ranks that are threads of this process, on hosts n0, n1... They use the real control channel, over sockets on
 * loopback, and a link that moves no data, so that only empty messages arrive intact.
 */
public final class SimulatedRanks implements AutoCloseable {
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final Set<String> doomed = ConcurrentHashMap.newKeySet();
    private volatile List<Rank> present = List.of();

    public Launch launch(int hosts, Duration timeout) {
        return new Launch(
                new JobSpec(
                        Transports.named("tcp"), launcher(ResultFixtures.hosts(hosts)), Map.of(), Set.of(), 0, timeout),
                this::launcher);
    }

    /** The rank of this host dies when it next connects to a partner. */
    public void doom(String host) {
        doomed.add(host);
    }

    public List<Node.Load> loads() {
        return present.stream().map(rank -> rank.node().load()).toList();
    }

    @Override
    public void close() {
        Program.awaitThat("all ranks have ended", () -> threads.stream().noneMatch(Thread::isAlive));
    }

    /** The ranks of the last job end first, since their sockets count against this process's limit. */
    private Launcher launcher(List<String> hosts) {
        close();
        return ScriptedRanks.launcher(hosts, ticket -> {
            close();
            threads.clear();
            Reactor shared = new Reactor();
            List<Semaphore> inboxes =
                    Stream.generate(() -> new Semaphore(0)).limit(hosts.size()).toList();
            present = IntStream.range(0, hosts.size())
                    .mapToObj(seat -> start(ticket, seat, hosts.get(seat), shared, inboxes))
                    .toList();
        });
    }

    private Rank start(Ticket ticket, int seat, String host, Reactor shared, List<Semaphore> inboxes) {
        CompletableFuture<Thread> owner = new CompletableFuture<>();
        Rank rank = Rank.join(ticket, seat, () -> owner.join().interrupt(), shared);
        rank.adopt(new TcpTraffic.Sockets(List::of, (local, remote) -> true));
        rank.adopt(new EmptyLink(seat, inboxes, () -> {
            if (doomed.contains(host)) {
                rank.hangUp();
            }
        }));
        Thread thread = new Thread(() -> {
            try {
                rank.serve();
            } catch (RunFailure killed) {
                rank.hangUp();
                rank.jmh().close();
            }
        });
        thread.setDaemon(true);
        owner.complete(thread);
        threads.add(thread);
        thread.start();
        return rank;
    }

    private record EmptyLink(int seat, List<Semaphore> inboxes, Runnable onConnect) implements Link {
        @Override
        public byte[] address(int peer) {
            return new byte[16];
        }

        @Override
        public void connect(Map<Integer, byte[]> addresses) {
            onConnect.run();
        }

        @Override
        public void disconnect() {
            assertThat(inboxes.get(seat).availablePermits())
                    .as("messages that nobody took")
                    .isZero();
        }

        @Override
        public Transfer prepare(Messages messages) {
            boolean sends = messages.direction() == Messages.Direction.SEND;
            return new Transfer() {
                @Override
                public void post() {
                    inboxes.get(messages.peer()).release(sends ? messages.count() : 0);
                }

                @Override
                public void await() {
                    try {
                        inboxes.get(seat).acquire(sends ? 0 : messages.count());
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                        throw new RunFailure("ended", e);
                    }
                }

                @Override
                public boolean test() {
                    return sends || inboxes.get(seat).tryAcquire(messages.count());
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public void giveWay(boolean shared) {}

        @Override
        public boolean needsProgress() {
            return false;
        }

        @Override
        public long activity() {
            return 0;
        }

        @Override
        public Carrier carrier(int peer) {
            return new Carrier("none", null, "none");
        }

        @Override
        public void close() {}
    }
}
