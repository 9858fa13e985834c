package org.linkgauge.internal.transport.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which MPI is taken on a Cray. */
class MpiTest {
    @TempDir
    Path cray;

    @BeforeEach
    void install() throws IOException {
        touch("lib-abi-mpich/libmpi.so.12");
    }

    @Test
    void itsModuleOrPrefixIsEnoughAndSlurmKeepsItsPlugin() {
        Mpi mpi = find(null, cray.resolve("nothing"));

        assertThat(mpi)
                .isEqualTo(find("mpich", cray.resolve("nothing")))
                .isEqualTo(Mpi.find(Mpi.parse(cray.toString()), null, name -> Optional.empty()));
        assertThat(mpi.libraries()).containsExactly(cray + "/lib-abi-mpich/libmpi.so.12");
        assertThat(mpi.slurmPlugin()).isEmpty();
        assertThatThrownBy(mpi::requireLauncher).hasMessageContaining("--launcher srun");
    }

    @Test
    void palsStartsIt() throws IOException {
        Path mpiexec = touch("pals/1.4/bin/mpiexec");
        assertThat(find(null, mpiexec)).isEqualTo(new Mpi(Mpi.Abi.MPICH, mpiexec, cray));
    }

    @Test
    void anotherModuleOnPathGoesFirst() throws IOException {
        touch("own/bin/ompi_info");
        Path mpirun = touch("own/bin/mpirun");
        assertThat(find(null, mpirun)).isEqualTo(new Mpi(Mpi.Abi.OPENMPI, mpirun, null));
    }

    private Mpi find(@Nullable String choice, Path onPath) {
        return Mpi.find(choice, cray.toString(), name -> Optional.of(onPath).filter(file -> file.endsWith(name)));
    }

    private Path touch(String name) throws IOException {
        Path file = cray.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.createFile(file);
    }
}
