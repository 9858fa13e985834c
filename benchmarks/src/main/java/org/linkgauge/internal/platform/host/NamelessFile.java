package org.linkgauge.internal.platform.host;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * A file in memory that a process holds open until it ends. No folder lists it, so nothing is left behind however that
 * comes about. Other processes of the user reach it through {@code /proc}.
 *
 * @param descriptor its path under {@code /proc}
 * @param target what that link reads as
 */
public record NamelessFile(String descriptor, String target) {
    private static final List<FileChannel> HELD = new CopyOnWriteArrayList<>();

    /** Empty where {@code /dev/shm} cannot be written. */
    public static Optional<NamelessFile> create() {
        long pid = ProcessHandle.current().pid();
        String name = "linkgauge-" + pid + "-" + System.nanoTime();
        try {
            FileChannel file = FileChannel.open(
                    Path.of("/dev/shm", name),
                    Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            HELD.add(file);
            // A page that is first touched through a mapping would end the process if the memory were full.
            file.write(ByteBuffer.allocate(4096));
            try (Stream<Path> open = Files.list(Path.of("/proc/" + pid + "/fd"))) {
                return open.map(link -> new NamelessFile(
                                link.toString(), Proc.link(link.toString()).orElse("")))
                        .filter(it -> it.target().contains(name))
                        .findFirst();
            }
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Empty in another container, where the same process number is another's. */
    public Optional<Path> find() {
        return Proc.link(descriptor).filter(target::equals).map(unused -> Path.of(descriptor));
    }
}
