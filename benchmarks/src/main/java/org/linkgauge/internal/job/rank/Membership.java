package org.linkgauge.internal.job.rank;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A process's place in a job, as mpirun, srun or our own launcher tells it through the environment. */
public record Membership(Starter starter, int rank, int ranks) {
    /** Who started the process. The first whose variables are set counts, as each may run inside a later one. */
    public enum Starter {
        LINKGAUGE("LINKGAUGE_RANK", "LINKGAUGE_RANKS"),
        OPEN_MPI("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        PMI("PMI_RANK", "PMI_SIZE"),
        SLURM("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");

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
                return Optional.of(new Membership(starter, Integer.parseInt(rank), Integer.parseInt(ranks)));
            }
        }
        return Optional.empty();
    }
}
