/*
 * Stands in for Cray's libmpi.so.12, in front of MPICH, and with -DGTL for its GPU transport layer. Like Cray's, it
 * aborts if GPU support is switched on and that layer is not loaded.
 */
#ifdef GTL
int cray_gtl_is_loaded;
#else
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int MPI_Init_thread(int *count, char ***arguments, int wanted, int *provided) {
    const char *gpu = getenv("MPICH_GPU_SUPPORT_ENABLED");
    if (!getenv("PMI_NO_FORK") || (gpu && atoi(gpu) && !dlsym(RTLD_DEFAULT, "cray_gtl_is_loaded"))) {
        fputs("PMI would fork, or GPU support lacks its layer\n", stderr);
        abort();
    }
    return PMPI_Init_thread(count, arguments, wanted, provided);
}

int MPI_Get_library_version(char *version, int *length) {
    *length = sprintf(version, "MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)\n");
    return MPI_SUCCESS;
}
#endif
