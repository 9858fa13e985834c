package org.linkgauge.internal.result;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.RunFailure;

/** Adds cells, in any order, to the {@link Shards} of a folder. It holds few of them, and writes shards in parallel. */
public final class ShardWriter implements AutoCloseable {
    private static final int MOST_PENDING_BYTES = 32 << 20;

    /** More than there are cores, as a parallel file system answers slowly. */
    private static final int WRITERS = 16;

    private final Path folder;
    private final Map<Integer, Pending> pending = new HashMap<>();

    private final ExecutorService writers = Executors.newFixedThreadPool(WRITERS);
    private int pendingBytes;

    private record Pending(ByteArrayOutputStream records, ByteArrayOutputStream contexts) {
        Pending() {
            this(new ByteArrayOutputStream(), new ByteArrayOutputStream());
        }
    }

    /** Makes the shards that are not there yet. What the others hold stays. */
    public ShardWriter(Path folder, int ranks) {
        this.folder = folder;
        try {
            Files.createDirectories(requireNonNull(Shards.file(folder, 0).getParent()));
        } catch (IOException e) {
            throw new RunFailure("cannot write to " + folder + ": " + RunFailure.explain(e), e);
        }
        IntStream.range(0, ranks).forEach(rank -> pending.put(rank, new Pending()));
        flush();
    }

    public void add(Cell cell) {
        Pending shard = pending.computeIfAbsent(cell.src(), unused -> new Pending());
        shard.records().writeBytes(Shards.encode(cell));
        shard.contexts().writeBytes(Shards.encode(cell.context()));
        pendingBytes += Shards.RECORD_BYTES + Shards.CONTEXT_BYTES;
        if (pendingBytes >= MOST_PENDING_BYTES) {
            flush();
        }
    }

    /** Writes all that was added, so that a reader sees it. */
    public void flush() {
        CompletableFuture<?>[] writes = pending.entrySet().stream()
                .map(shard -> CompletableFuture.runAsync(() -> append(shard.getKey(), shard.getValue()), writers))
                .toArray(CompletableFuture<?>[]::new);
        try {
            CompletableFuture.allOf(writes).join();
        } catch (CompletionException e) {
            throw new RunFailure(RunFailure.explain(requireNonNull(e.getCause())), e);
        } finally {
            pending.clear();
            pendingBytes = 0;
        }
    }

    @Override
    public void close() {
        try {
            flush();
        } finally {
            writers.shutdown();
        }
    }

    /** A run that was killed may have left part of a record, which is written over. A record's context goes first. */
    private void append(int rank, Pending more) {
        long records = Shards.file(folder, rank).toFile().length() / Shards.RECORD_BYTES;
        write(Shards.contextFile(folder, rank), records * Shards.CONTEXT_BYTES, more.contexts());
        write(Shards.file(folder, rank), records * Shards.RECORD_BYTES, more.records());
    }

    private static void write(Path file, long offset, ByteArrayOutputStream bytes) {
        try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
            out.setLength(offset);
            out.seek(offset);
            out.write(bytes.toByteArray());
        } catch (IOException e) {
            throw new RunFailure("cannot write " + file + ": " + RunFailure.explain(e), e);
        }
    }
}
