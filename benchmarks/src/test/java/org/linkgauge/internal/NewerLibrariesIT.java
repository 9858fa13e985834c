package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** The adapters that were built for Debian's libraries, on conda-forge's. Each point must name its path. */
class NewerLibrariesIT {
    @TempDir
    Path folder;

    private String printed = "";

    @Test
    void openMpi5NamesItsComponentAndTheWindow() {
        assertThat(paths(
                        "Open MPI 5.",
                        "mpi --env OMPI_MCA_pml=ob1 --env OMPI_MCA_btl=self,sm --env OMPI_MCA_osc=sm,rdma --mpi",
                        Needs.newer("openmpi"),
                        "--operation send,write --size 4097,16777217"))
                .containsExactly("ob1", "ob1", "allocated-window+ob1", "dynamic-window+ob1");
        assertThat(printed)
                .contains(
                        "over ob1\n",
                        "over allocated-window+ob1, at 4097 B\n",
                        "over dynamic-window+ob1, at 16777217 B\n");
    }

    @Test
    void openMpi5OnUcxIsToldApart() {
        assertThat(paths(
                        "Open MPI 5.",
                        "mpi --env OMPI_MCA_pml=ucx --env OMPI_MCA_osc=ucx --env OMPI_MCA_btl=self --env UCX_TLS=sm,self",
                        "--env OMPI_MCA_opal_common_ucx_tls=any --env OMPI_MCA_opal_common_ucx_devices=any --mpi",
                        Needs.newer("openmpi"),
                        "--operation send,write,read --size 4097"))
                .containsExactly("ucx", "allocated-window+ucx", "allocated-window+ucx");
    }

    @Test
    void mpichNamesTheNetworkModuleThatItUses() {
        assertThat(paths(
                        "MPICH 5.",
                        "mpi --env MPIR_CVAR_CH4_NETMOD=ofi --env FI_PROVIDER=tcp --env FI_TCP_IFACE=lo --mpi",
                        Needs.newer("mpich"),
                        "--operation send,write,read --size 4097"))
                .containsExactly("ch4:ofi", "allocated-window+ch4:ofi", "allocated-window+ch4:ofi");
    }

    @Test
    void ucxSaysThatAWriteIsFlushed() {
        Needs.adapter("ucp");
        assertThat(paths(
                        "UCX 1.22",
                        "ucp --interface lo --env UCX_TLS=tcp --env",
                        List.of("LD_LIBRARY_PATH=" + Needs.newer("mpich").resolve("lib")),
                        "--operation send,write,read --size 4097"))
                .containsExactly("tcp", "tcp+flush", "tcp");
    }

    private List<String> paths(String library, Object... options) {
        Program.Ran ran = Program.linkgauge(
                        folder,
                        "run --out out --strict --pattern unidirectional --window 2",
                        Program.BRIEF,
                        Program.QUICK_JIT,
                        "--transport",
                        Program.words(options))
                .exited(0);
        printed = ran.out();
        List<Point> points = ran.result().points();
        assertThat(points)
                .allSatisfy(ConformanceIT::assertSound)
                .allSatisfy(point -> assertThat(point.route().library()).startsWith(library));
        Program.assertNothingLeft(folder);
        return points.stream()
                .map(point -> String.valueOf(point.route().protocol()))
                .toList();
    }
}
