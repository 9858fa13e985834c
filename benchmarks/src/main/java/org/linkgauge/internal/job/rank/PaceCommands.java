package org.linkgauge.internal.job.rank;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.platform.host.NamelessFile;
import org.linkgauge.internal.result.Pace;

/** The commands that take the machine's {@link Pace}. */
public final class PaceCommands {
    /** Made on first use: a matrix needs none. */
    private static final class Own {
        static final CpuSpeedProbe YARDSTICK = new CpuSpeedProbe();
    }

    private PaceCommands() {}

    /** The file through which two ranks of a machine hand each other a cache line; null if none could be made. */
    public record Shared(@Nullable NamelessFile file) {}

    /** Compiles the work, so that neither rank keeps the other waiting later. */
    public record Prepare() implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            CpuSpeedProbe unused = Own.YARDSTICK;
        }
    }

    /** Has a rank make the file. */
    public record Offer() implements Command<Shared> {
        @Override
        public Class<Shared> replyType() {
            return Shared.class;
        }

        @Override
        public Shared execute(Rank rank) {
            Optional<NamelessFile> file = NamelessFile.create();
            file.flatMap(NamelessFile::find).ifPresent(Own.YARDSTICK::share);
            return new Shared(file.orElse(null));
        }
    }

    public record Accept(NamelessFile file) implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            file.find().ifPresent(Own.YARDSTICK::share);
        }
    }

    public record Read(boolean leads) implements Command<Pace> {
        @Override
        public Class<Pace> replyType() {
            return Pace.class;
        }

        @Override
        public Pace execute(Rank rank) {
            return Own.YARDSTICK.read(leads);
        }
    }
}
