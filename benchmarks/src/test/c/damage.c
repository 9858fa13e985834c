/*
 * A library to preload, which damages what MPI receives, as a faulty MPI would. DAMAGE holds the kind of damage and the
 * sizes that suffer it, as "stale 1000 2000": above 1000 bytes and up to 2000.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POSTED = 256 };

typedef struct {
    MPI_Request *request;
    unsigned char *data;
    size_t size;
} receive;

static receive posted[MOST_POSTED];

static void damage(unsigned char *data, size_t size) {
    static unsigned char *previous;
    static size_t previous_size;
    char kind[16];
    size_t above, up_to;
    if (sscanf(getenv("DAMAGE"), "%15s %zu %zu", kind, &above, &up_to) != 3) {
        abort();
    }
    if (size <= above || size > up_to) {
        return;
    }
    if (strcmp(kind, "altered") == 0) {
        data[size / 2] ^= 0x10;
    } else if (strcmp(kind, "truncated") == 0) {
        memset(data + above, 0, size - above);
    } else if (strcmp(kind, "shifted") == 0) {
        memmove(data, data + 16, size - 16);
    } else if (strcmp(kind, "overrun") == 0) {
        data[size] = 0;
    } else if (size == previous_size) {
        memcpy(data, previous, size);
    } else {
        previous = memcpy(realloc(previous, size), data, size);
        previous_size = size;
    }
}

static int completed(int code, MPI_Request *requests, int count) {
    for (receive *entry = posted; entry < posted + MOST_POSTED; entry++) {
        if (entry->request >= requests && entry->request < requests + count) {
            damage(entry->data, entry->size);
            entry->request = NULL;
        }
    }
    return code;
}

int MPI_Recv(void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm world, MPI_Status *status) {
    int code = PMPI_Recv(data, count, type, peer, tag, world, status);
    damage(data, (size_t)count);
    return code;
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm world, MPI_Request *request) {
    receive *entry = posted;
    while (entry->request) {
        entry++;
    }
    *entry = (receive){request, data, (size_t)count};
    return PMPI_Irecv(data, count, type, peer, tag, world, request);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
    return completed(PMPI_Wait(request, status), request, 1);
}

int MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses) {
    return completed(PMPI_Waitall(count, requests, statuses), requests, count);
}

int MPI_Testall(int count, MPI_Request *requests, int *done, MPI_Status *statuses) {
    int code = PMPI_Testall(count, requests, done, statuses);
    return completed(code, requests, *done ? count : 0);
}
