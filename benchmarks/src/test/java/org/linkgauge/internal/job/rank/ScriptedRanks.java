package org.linkgauge.internal.job.rank;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.job.launch.Launcher;
import org.linkgauge.internal.job.launch.Processes;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;
import org.linkgauge.internal.transport.registry.Transports;

/** Ranks that are threads of this process, on hosts n0, n1... Their TCP links on loopback obey a script. */
public final class ScriptedRanks implements AutoCloseable {
    /** What happens to some messages that a rank is about to send. The script may also sleep. */
    public enum Fate {
        DELIVERED,
        LOST,
        /** Lost, on a link that cannot be abandoned. */
        STUCK,
        RANK_DIES
    }

    public interface Script {
        Fate onSend(int src, int dst, Messages messages) throws InterruptedException;
    }

    private final Script script;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    public ScriptedRanks(Script script) {
        this.script = script;
    }

    public Launch launch(int hosts) {
        JobSpec first = new JobSpec(
                Transports.named("tcp"),
                launcher(ResultFixtures.hosts(hosts)),
                Map.of("wait", "block"),
                Set.of(),
                0,
                Duration.ofSeconds(1));
        return new Launch(first, this::launcher);
    }

    @Override
    public void close() {
        Program.awaitThat("all ranks have ended", () -> threads.stream().noneMatch(Thread::isAlive));
    }

    private Launcher launcher(List<String> hosts) {
        return launcher(hosts, ticket -> {
            List<Integer> numbers = hosts.stream()
                    .map(host -> Integer.valueOf(host.substring(1)))
                    .toList();
            IntStream.range(0, hosts.size()).forEach(seat -> {
                Thread thread = new Thread(() -> serve(ticket, seat, numbers));
                thread.setDaemon(true);
                // A rank ends by being interrupted, where a process would be killed.
                thread.setUncaughtExceptionHandler((ended, error) -> {});
                threads.add(thread);
                thread.start();
            });
        });
    }

    static Launcher launcher(List<String> hosts, Consumer<Ticket> starter) {
        return new Launcher() {
            @Override
            public int ranks() {
                return hosts.size();
            }

            @Override
            public boolean local() {
                return false;
            }

            @Override
            public Optional<String> host(int rank) {
                return Optional.of(hosts.get(rank));
            }

            @Override
            public void start(Ticket ticket, Processes processes, IntPredicate joined) {
                starter.accept(ticket);
            }
        };
    }

    private void serve(Ticket ticket, int seat, List<Integer> numbers) {
        Thread own = Thread.currentThread();
        CompletableFuture<Link> opened = new CompletableFuture<>();
        // A wait on a socket does not heed an interrupt, so the link is closed too.
        Rank rank = Rank.join(ticket, seat, () -> {
            own.interrupt();
            Optional.ofNullable(opened.getNow(null)).ifPresent(Link::close);
        });
        try {
            serve(rank, opened, numbers);
        } finally {
            // The end of a process closes its connections, which its children in the tree wait for.
            rank.hangUp();
        }
    }

    private void serve(Rank rank, CompletableFuture<Link> opened, List<Integer> numbers) {
        rank.serveUntil(rank::hasLink);
        Link real = rank.link();
        opened.complete(real);
        AtomicReference<Fate> waiting = new AtomicReference<>();
        rank.adopt(intercept(Link.class, real, (method, arguments) -> switch (method) {
            case "prepare" -> scripted(rank, real, (Messages) arguments[0], numbers, waiting);
            case "abandon" -> waiting.updateAndGet(fate -> fate == Fate.LOST ? null : fate) == null ? null : false;
            default -> null;
        }));
        rank.serve();
    }

    private Transfer scripted(
            Rank rank, Link real, Messages messages, List<Integer> numbers, AtomicReference<Fate> waiting) {
        return intercept(Transfer.class, real.prepare(messages), (method, arguments) -> {
            if (method.equals("post") && messages.direction() == Messages.Direction.SEND) {
                Fate fate = script.onSend(numbers.get(rank.number()), numbers.get(messages.peer()), messages);
                if (fate == Fate.RANK_DIES) {
                    rank.hangUp();
                }
                if (fate != Fate.DELIVERED) {
                    waiting.set(fate);
                    while (waiting.get() != null) {
                        Thread.sleep(10);
                    }
                    throw new RunFailure("the link was abandoned");
                }
            }
            return null;
        });
    }

    private interface Hook {
        /** Null lets the call through. */
        Object before(String method, Object[] arguments) throws InterruptedException;
    }

    private static <T> T intercept(Class<T> type, T real, Hook hook) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        Object instead = hook.before(method.getName(), arguments);
                        return instead != null ? instead : method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw Thread.currentThread().isInterrupted() ? new RunFailure("ended", e) : e.getCause();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                        throw new RunFailure("ended", e);
                    }
                }));
    }
}
