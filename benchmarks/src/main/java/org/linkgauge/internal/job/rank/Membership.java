package org.linkgauge.internal.job.rank;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.linkgauge.internal.common.RunFailure;

/** A process's place in a job, as mpirun, mpiexec, srun or our own launcher tells it through the environment. */
public record Membership(Starter starter, int rank, int ranks) {
    /** That of {@code npes} in {@code pals_header_t}, which later versions only lengthen. */
    private static final int NPES_OFFSET = 80;

    /** Who started the process. The first whose variables are set counts, as each may run inside a later one. */
    public enum Starter {
        LINKGAUGE("LINKGAUGE_RANK", "LINKGAUGE_RANKS"),
        OPEN_MPI("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        PMI("PMI_RANK", "PMI_SIZE"),
        SLURM("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
        /** HPE's mpiexec has no variable for the number of ranks, but a file. */
        PALS("PALS_RANKID", "PALS_APINFO");

        private final String rankVariable;
        private final String ranksVariable;

        Starter(String rankVariable, String ranksVariable) {
            this.rankVariable = rankVariable;
            this.ranksVariable = ranksVariable;
        }

        /** The settings, as NAME=VALUE, by which this starter tells a process its place. */
        public List<String> variables(int rank, int ranks) {
            return List.of(rankVariable + "=" + rank, ranksVariable + "=" + ranks);
        }
    }

    public static Optional<Membership> of(Map<String, String> environment) {
        for (Starter starter : Starter.values()) {
            String rank = environment.get(starter.rankVariable);
            String ranks = environment.get(starter.ranksVariable);
            if (rank != null && ranks != null) {
                return Optional.of(new Membership(
                        starter,
                        Integer.parseInt(rank),
                        starter == Starter.PALS ? ranksOfPals(Path.of(ranks)) : Integer.parseInt(ranks)));
            }
        }
        return Optional.empty();
    }

    private static int ranksOfPals(Path apinfo) {
        try (DataInputStream file = new DataInputStream(Files.newInputStream(apinfo))) {
            ByteBuffer header = ByteBuffer.allocate(NPES_OFFSET + Integer.BYTES).order(ByteOrder.nativeOrder());
            file.readFully(header.array());
            return header.getInt(NPES_OFFSET);
        } catch (IOException e) {
            throw new RunFailure(
                    "cannot read the number of ranks from PALS_APINFO, " + apinfo + ": " + RunFailure.explain(e)
                            + "; in a container, mount its folder, and outside mpiexec, unset PALS_RANKID",
                    e);
        }
    }
}
