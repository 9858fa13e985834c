/* Three faults over a real MPI: a barrier that does not wait, a broadcast that loses its end, and a stale sum. */
#include <mpi.h>

enum { MOST_BYTES = 76 };

int MPI_Barrier(MPI_Comm comm) {
    (void)comm;
    return MPI_SUCCESS;
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    return PMPI_Bcast(buffer, count > MOST_BYTES ? MOST_BYTES : count, type, root, comm);
}

/* It keeps the first term that it ever saw. */
int MPI_Reduce(const void *input, void *output, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
    static float first;
    first = first ? first : *(const float *)input;
    *(float *)input = first;
    return PMPI_Reduce(input, output, count, type, op, root, comm);
}
