package org.linkgauge.internal.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class ArenaTest {
    private static final int BYTES = 3 * 4096;

    @Test
    void lendsEachPageOnceAndClearsItForTheNextPoint() {
        try (Buffer pages = MemoryKind.HOST.allocate(BYTES)) {
            Arena arena = new Arena(pages.address(), BYTES);
            try (Buffer first = arena.allocate(MemoryKind.HOST, 4097);
                    Buffer tooLarge = arena.allocate(MemoryKind.HOST, 4097);
                    Buffer last = arena.allocate(MemoryKind.HOST, 4096)) {
                assertThat(first.address()).isEqualTo(pages.address());
                assertThat(last.address()).isEqualTo(pages.address() + 8192);
                assertThat(tooLarge.address() - pages.address()).matches(offset -> offset < 0 || offset >= BYTES);
                byte[] stale = new byte[BYTES];
                Arrays.fill(stale, (byte) 7);
                pages.write(0, ByteBuffer.wrap(stale));
            }
            try (Buffer whole = arena.allocate(MemoryKind.HOST, BYTES)) {
                byte[] seen = new byte[BYTES];
                whole.read(0, ByteBuffer.wrap(seen));
                assertThat(whole.address()).isEqualTo(pages.address());
                assertThat(seen).containsOnly(0);
            }
        }
    }
}
