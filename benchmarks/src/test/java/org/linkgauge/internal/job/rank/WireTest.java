package org.linkgauge.internal.job.rank;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.engine.link.Operation;

class WireTest {
    private record Everything(
            int small,
            long large,
            double fraction,
            boolean truth,
            Long absent,
            String text,
            Operation constant,
            Set<String> names,
            Map<Integer, List<Everything>> nested) {}

    @Property(seed = "1", tries = 100)
    void aRecordComesBackEqual(@ForAll int small, @ForAll long large, @ForAll double fraction, @ForAll String text) {
        Everything inner =
                new Everything(small, large, fraction, true, null, text, Operation.READ, Set.of("é"), Map.of());
        Everything outer =
                new Everything(1, 2, 3, false, 4L, "", Operation.SEND, Set.of(), Map.of(small, List.of(inner)));
        assertThat(Codec.read(ByteBuffer.wrap(Codec.encode(outer)), Everything.class))
                .isEqualTo(outer);
    }

    @Test
    void onlyACommandIsMade() throws IOException {
        assertThat(Wire.decode(Wire.encode(new TrialCommands.Limit(7)))).isEqualTo(new TrialCommands.Limit(7));
        assertThatThrownBy(() -> Wire.decode(Codec.encode("java.lang.ProcessBuilder")))
                .hasMessageContaining("unknown command");
    }
}
