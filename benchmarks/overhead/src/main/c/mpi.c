/* Blocking calls for single messages and MPI_Waitall for windows, in the world that the rank has started. */
#include "common.h"

#include <mpi.h>

enum { TAG = 2 };

struct channel {
    int peer;
    MPI_Request requests[WINDOW];
    MPI_Status statuses[WINDOW];
};

static void channel_open(struct channel *channel, int rank, const char *options, const char *hint, char *address) {
    channel->peer = 1 - rank;
}

static void channel_connect(struct channel *channel, int rank, const char *address) {
}

static inline void send_one(struct channel *channel, char *data, size_t size) {
    REQUIRE(MPI_Send(data, (int)size, MPI_BYTE, channel->peer, TAG, MPI_COMM_WORLD) == MPI_SUCCESS);
}

static inline void receive_one(struct channel *channel, char *data, size_t size) {
    REQUIRE(MPI_Recv(data, (int)size, MPI_BYTE, channel->peer, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE) == MPI_SUCCESS);
}

static inline void send_window(struct channel *channel, char *data, size_t size) {
    for (int i = 0; i < WINDOW; i++) {
        MPI_Isend(data, (int)size, MPI_BYTE, channel->peer, TAG, MPI_COMM_WORLD, &channel->requests[i]);
    }
    REQUIRE(MPI_Waitall(WINDOW, channel->requests, channel->statuses) == MPI_SUCCESS);
}

static inline void receive_window(struct channel *channel, char *data, size_t size) {
    for (int i = 0; i < WINDOW; i++) {
        MPI_Irecv(data, (int)size, MPI_BYTE, channel->peer, TAG, MPI_COMM_WORLD, &channel->requests[i]);
    }
    REQUIRE(MPI_Waitall(WINDOW, channel->requests, channel->statuses) == MPI_SUCCESS);
}

#include "loop.h"
