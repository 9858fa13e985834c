/*
 * NCCL over shared memory. As in the real one, a send ends only when its receive has run, and a group goes in rounds of
 * one send and one receive for each peer. So an order of calls that would hang there hangs here.
 */
#include "double.h"

#include <nccl.h>
#include <stdatomic.h>

enum { MOST_RANKS = 8, CHUNK_BYTES = 1 << 18 };

typedef struct {
    atomic_size_t held;
    char bytes[CHUNK_BYTES];
} pipe_end;

typedef struct {
    atomic_int joined;
    int gpus[MOST_RANKS];
    pipe_end pipes[MOST_RANKS][MOST_RANKS];
} board;

struct ncclComm {
    board *board;
    int rank;
    int ranks;
};

typedef struct {
    pipe_end *pipe;
    bool sending;
    char *at;
    size_t left;
    int round;
} move;

typedef struct {
    CUstream stream;
    move *moves;
    int count;
    int round;
    /* Of a reduction: the ranks' terms, one after the other, and where their sum goes. */
    float *terms;
    float *sum;
    size_t floats;
    int ranks;
} group;

static group *open_group;
static int depth;

ncclResult_t ncclGetVersion(int *version) {
    *version = NCCL_VERSION_CODE;
    return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t result) {
    return result == ncclInvalidArgument ? "invalid argument" : "error";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *id) {
    double_file file = {getpid(), memfd_create("nccl", MFD_CLOEXEC)};
    memcpy(id->internal + sizeof *id - sizeof file, &file, sizeof file);
    return ftruncate(file.descriptor, sizeof(board)) == 0 ? ncclSuccess : ncclSystemError;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int ranks, ncclUniqueId id, int rank) {
    REQUIRE(double_current_gpu() >= 0, ncclUnhandledCudaError);
    cpu_set_t own, all;
    if (sched_getaffinity(0, sizeof own, &own) == 0 && sched_getaffinity(getpid(), sizeof all, &all) == 0 &&
        !CPU_EQUAL(&own, &all)) {
        double_misuse("NCCL's threads would share the rank's core");
    }
    double_file file;
    memcpy(&file, id.internal + sizeof id - sizeof file, sizeof file);
    int descriptor = double_open(file);
    REQUIRE(descriptor >= 0 && ranks <= MOST_RANKS, ncclInvalidArgument);
    board *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    shared->gpus[rank] = double_current_gpu();
    for (shared->joined++; shared->joined < ranks;) {
        usleep(100);
    }
    for (int one = 0; one < ranks; one++) {
        for (int other = 0; other < one; other++) {
            REQUIRE(shared->gpus[one] != shared->gpus[other], ncclInvalidUsage);
        }
    }
    *comm = malloc(sizeof **comm);
    **comm = (struct ncclComm){shared, rank, ranks};
    return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
    REQUIRE(double_current_gpu() >= 0, ncclUnhandledCudaError);
    munmap(comm->board, sizeof(board));
    free(comm);
    return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *error) {
    *error = comm ? ncclSuccess : ncclInvalidArgument;
    return ncclSuccess;
}

/* Returns whether the move is over. */
static bool advance(move *self) {
    size_t held = self->pipe->held;
    if (self->left > 0 && self->sending == (held == 0)) {
        size_t bytes = self->left < CHUNK_BYTES ? self->left : CHUNK_BYTES;
        if (!self->sending && held != bytes) {
            double_misuse("a send and its receive differ in size");
        }
        memcpy(self->sending ? self->pipe->bytes : self->at, self->sending ? self->at : self->pipe->bytes, bytes);
        self->pipe->held = self->sending ? bytes : 0;
        self->at += bytes;
        self->left -= bytes;
    }
    return self->left == 0 && (!self->sending || self->pipe->held == 0);
}

static bool run_group(void *argument) {
    group *self = argument;
    bool over = true, more = false;
    for (move *each = self->moves; each < self->moves + self->count; each++) {
        over &= each->round != self->round || advance(each);
        more |= each->round > self->round;
    }
    self->round += over;
    if (!over || more) {
        return false;
    }
    for (size_t i = 0; i < self->floats; i++) {
        self->sum[i] = 0;
        for (int rank = 0; rank < self->ranks; rank++) {
            self->sum[i] += self->terms[(size_t)rank * self->floats + i];
        }
    }
    free(self->terms);
    free(self->moves);
    free(self);
    return true;
}

ncclResult_t ncclGroupStart(void) {
    open_group = depth++ ? open_group : calloc(1, sizeof *open_group);
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd(void) {
    if (--depth == 0) {
        double_enqueue(open_group->stream, run_group, open_group);
    }
    return ncclSuccess;
}

static void add(ncclComm_t comm, CUstream stream, bool sending, int peer, char *at, size_t bytes) {
    move added = {sending ? &comm->board->pipes[comm->rank][peer] : &comm->board->pipes[peer][comm->rank], sending, at,
                  bytes, 0};
    for (int i = 0; i < open_group->count; i++) {
        added.round += open_group->moves[i].pipe == added.pipe && open_group->moves[i].sending == sending;
    }
    open_group->stream = stream;
    open_group->moves = realloc(open_group->moves, (size_t)(open_group->count + 1) * sizeof added);
    open_group->moves[open_group->count++] = added;
}

/* NULL unless all of it is on the GPU. */
static char *reach(const void *address, size_t bytes) {
    char *real = double_reach((CUdeviceptr)address, bytes);
    return real == address ? NULL : real;
}

static ncclResult_t send_or_receive(bool sending, const void *address, size_t count, ncclDataType_t type, int peer,
                                    ncclComm_t comm, CUstream stream) {
    REQUIRE(type == ncclUint8 && count > 0 && peer >= 0 && peer < comm->ranks && reach(address, count),
            ncclInvalidArgument);
    ncclGroupStart();
    add(comm, stream, sending, peer, reach(address, count), count);
    return ncclGroupEnd();
}

ncclResult_t ncclSend(const void *address, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
    return send_or_receive(true, address, count, type, peer, comm, stream);
}

ncclResult_t ncclRecv(void *address, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
    return send_or_receive(false, address, count, type, peer, comm, stream);
}

enum { EVERY_RANK = -1 };

/* `giver` sends `bytes` to `getter`, from places `stride` apart in its input. A getter sums or keeps what it gets. */
typedef struct {
    int giver, getter;
    size_t bytes, stride;
    bool summing;
} shape;

static ncclResult_t exchange(const void *input, void *output, shape it, ncclComm_t comm, CUstream stream) {
    size_t ranks = (size_t)comm->ranks;
    bool gives = it.giver == EVERY_RANK || it.giver == comm->rank;
    bool gets = it.getter == EVERY_RANK || it.getter == comm->rank;
    char *from = gives ? reach(input, it.stride ? ranks * it.bytes : it.bytes) : NULL;
    char *to = gets ? reach(output, it.summing || it.giver != EVERY_RANK ? it.bytes : ranks * it.bytes) : NULL;
    REQUIRE((from || !gives) && (to || !gets) && depth == 0, ncclInvalidArgument);
    ncclGroupStart();
    if (it.summing && gets) {
        *open_group = (group){.terms = malloc(ranks * it.bytes),
                              .sum = (float *)to,
                              .floats = it.bytes / sizeof(float),
                              .ranks = comm->ranks};
        to = (char *)open_group->terms;
    }
    for (int peer = 0; peer < comm->ranks; peer++) {
        if (gives && (it.getter == EVERY_RANK || it.getter == peer)) {
            add(comm, stream, true, peer, from + (size_t)peer * it.stride, it.bytes);
        }
        if (gets && (it.giver == EVERY_RANK || it.giver == peer)) {
            add(comm, stream, false, peer, to + (it.giver == EVERY_RANK ? (size_t)peer * it.bytes : 0), it.bytes);
        }
    }
    return ncclGroupEnd();
}

ncclResult_t ncclAllReduce(const void *input, void *output, size_t count, ncclDataType_t type, ncclRedOp_t operation,
                           ncclComm_t comm, cudaStream_t stream) {
    REQUIRE(type == ncclFloat32 && operation == ncclSum, ncclInvalidArgument);
    return exchange(input, output, (shape){EVERY_RANK, EVERY_RANK, count * sizeof(float), 0, true}, comm, stream);
}

ncclResult_t ncclAllGather(const void *input, void *output, size_t count, ncclDataType_t type, ncclComm_t comm,
                           cudaStream_t stream) {
    REQUIRE(type == ncclFloat32, ncclInvalidArgument);
    return exchange(input, output, (shape){EVERY_RANK, EVERY_RANK, count * sizeof(float), 0, false}, comm, stream);
}

ncclResult_t ncclReduceScatter(const void *input, void *output, size_t count, ncclDataType_t type,
                               ncclRedOp_t operation, ncclComm_t comm, cudaStream_t stream) {
    REQUIRE(type == ncclFloat32 && operation == ncclSum, ncclInvalidArgument);
    return exchange(input, output, (shape){EVERY_RANK, EVERY_RANK, count * sizeof(float), count * sizeof(float), true},
                    comm, stream);
}

ncclResult_t ncclReduce(const void *input, void *output, size_t count, ncclDataType_t type, ncclRedOp_t operation,
                        int root, ncclComm_t comm, cudaStream_t stream) {
    REQUIRE(type == ncclFloat32 && operation == ncclSum, ncclInvalidArgument);
    return exchange(input, output, (shape){EVERY_RANK, root, count * sizeof(float), 0, true}, comm, stream);
}

ncclResult_t ncclBroadcast(const void *input, void *output, size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, cudaStream_t stream) {
    REQUIRE(type == ncclUint8, ncclInvalidArgument);
    return exchange(input, output, (shape){root, EVERY_RANK, count, 0, false}, comm, stream);
}

ncclResult_t ncclGather(const void *input, void *output, size_t count, ncclDataType_t type, int root, ncclComm_t comm,
                        cudaStream_t stream) {
    REQUIRE(type == ncclUint8, ncclInvalidArgument);
    return exchange(input, output, (shape){EVERY_RANK, root, count, 0, false}, comm, stream);
}

ncclResult_t ncclScatter(const void *input, void *output, size_t count, ncclDataType_t type, int root, ncclComm_t comm,
                         cudaStream_t stream) {
    REQUIRE(type == ncclUint8, ncclInvalidArgument);
    return exchange(input, output, (shape){root, EVERY_RANK, count, count, false}, comm, stream);
}

ncclResult_t ncclAlltoAll(const void *input, void *output, size_t count, ncclDataType_t type, ncclComm_t comm,
                          cudaStream_t stream) {
    REQUIRE(type == ncclUint8, ncclInvalidArgument);
    return exchange(input, output, (shape){EVERY_RANK, EVERY_RANK, count, count, false}, comm, stream);
}
