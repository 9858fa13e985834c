/*
 * NCCL over shared memory. As in the real one, a send ends only when its receive has run, and a group goes in rounds of
 * one send and one receive for each peer. The first group that uses a direction of a pair does not return before the
 * peer has ended such a group too. So an order of calls that would hang there hangs here.
 */
#include "double.h"

#include <dlfcn.h>
#include <nccl.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/stat.h>

enum { MOST_RANKS = 8, CHUNK_BYTES = 1 << 18, STACK_BYTES = 8 << 20, LATE_BYTES = 512, MOST_REPORTED = 20 };

typedef struct {
    atomic_bool connected[2]; /* by its receiver, and by its sender */
    atomic_size_t held;
    char bytes[CHUNK_BYTES];
} pipe_end;

typedef struct {
    atomic_int joined;
    long gpus[MOST_RANKS];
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
    size_t bytes;
} move;

/* Bytes that have been reported as received, and are not in place. */
typedef struct straggler {
    char *to;
    size_t count;
    char bytes[LATE_BYTES];
    struct straggler *next;
} straggler;

/* The fourth version of a profiler, and of its events those for a group and a collective. */
enum { GROUP_EVENT = 1, COLLECTIVE_EVENT = 2 };

typedef struct {
    uint8_t type;
    void *parent;
    int rank;
    uint64_t others[8];
    const char *algorithm, *protocol;
} event;

typedef struct {
    const char *name;
    ncclResult_t (*init)(void **, int *, const char *, uint64_t, int, int, int, void *);
    ncclResult_t (*start)(void *, void **, event *);
    ncclResult_t (*stop)(void *);
    ncclResult_t (*record)(void *, int, void *);
    ncclResult_t (*finalize)(void *);
} profiler;

typedef struct {
    CUstream stream;
    move *moves;
    bool collective;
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
static straggler *stragglers;
static const profiler *plugin;
static void *plugin_context;
static int wanted_events;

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

/* The search of the topology recurses deeply, on the caller's thread or on a new one. */
static void require_stacks(void) {
    pthread_attr_t own, usual;
    size_t own_bytes, usual_bytes;
    pthread_getattr_np(pthread_self(), &own);
    pthread_getattr_default_np(&usual);
    pthread_attr_getstacksize(&own, &own_bytes);
    pthread_attr_getstacksize(&usual, &usual_bytes);
    pthread_attr_destroy(&own);
    pthread_attr_destroy(&usual);
    if (own_bytes < STACK_BYTES || usual_bytes < STACK_BYTES) {
        double_misuse("NCCL starts with less than 8 MiB of stack");
    }
}

static void load_plugin(int ranks, int rank) {
    const char *file = getenv("NCCL_PROFILER_PLUGIN");
    void *library = file ? dlopen(strcmp(file, "STATIC_PLUGIN") == 0 ? NULL : file, RTLD_NOW | RTLD_LOCAL) : NULL;
    plugin = library ? dlsym(library, "ncclProfiler_v4") : NULL;
    if (plugin && plugin->init(&plugin_context, &wanted_events, NULL, 1, 1, ranks, rank, NULL) != ncclSuccess) {
        plugin = NULL;
    }
}

/* A profiler hears of a collective only if it has given a handle for its group. */
static void tell_plugin(size_t bytes) {
    void *of_group = NULL, *of_collective = NULL;
    if (plugin && (wanted_events & COLLECTIVE_EVENT)) {
        double_call("profiler");
        plugin->start(plugin_context, &of_group, &(event){.type = GROUP_EVENT});
    }
    if (of_group) {
        plugin->start(plugin_context, &of_collective,
                      &(event){.type = COLLECTIVE_EVENT,
                               .parent = of_group,
                               .algorithm = bytes < 4096 ? "TREE" : "RING",
                               .protocol = bytes < 4096 ? "LL" : "SIMPLE"});
        if (of_collective) {
            plugin->stop(of_collective);
        }
        plugin->stop(of_group);
    }
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int ranks, ncclUniqueId id, int rank) {
    REQUIRE(double_current_gpu() >= 0, ncclUnhandledCudaError);
    require_stacks();
    load_plugin(ranks, rank);
    sleep((unsigned)double_number("DOUBLE_START", 0));
    char classes[64];
    long data_class = double_number("NCCL_IB_TC", 0);
    snprintf(classes, sizeof classes, "data in %ld and control in %ld", data_class,
             double_number("NCCL_IB_FIFO_TC", data_class));
    double_call(classes);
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
    struct stat host = {0};
    stat("/proc/self/ns/net", &host);
    shared->gpus[rank] = (long)host.st_ino << 8 | double_current_gpu();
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
    if (plugin) {
        plugin->finalize(plugin_context);
    }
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
    if (self->bytes > (size_t)double_number("DOUBLE_HANG", -1)) {
        return false;
    }
    size_t held = self->pipe->held;
    if (self->left > 0 && self->sending == (held == 0)) {
        size_t bytes = self->left < CHUNK_BYTES ? self->left : CHUNK_BYTES;
        if (!self->sending && held != bytes) {
            double_misuse("a send and its receive differ in size");
        }
        size_t now = bytes;
        if (!self->sending && bytes == self->left && self->bytes > (size_t)double_number("DOUBLE_LATE", -1)) {
            now -= bytes < LATE_BYTES ? bytes : LATE_BYTES;
            straggler *late = malloc(sizeof *late);
            *late = (straggler){.to = self->at + now, .count = bytes - now, .next = stragglers};
            memcpy(late->bytes, self->pipe->bytes + now, late->count);
            stragglers = late;
        }
        memcpy(self->sending ? self->pipe->bytes : self->at, self->sending ? self->at : self->pipe->bytes, now);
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
    for (straggler *late; (late = stragglers); free(late)) {
        memcpy(late->to, late->bytes, late->count);
        stragglers = late->next;
    }
    open_group = depth++ ? open_group : calloc(1, sizeof *open_group);
    return ncclSuccess;
}

static void connect_group(const group *self) {
    for (const move *each = self->moves; each < self->moves + self->count; each++) {
        each->pipe->connected[each->sending] = true;
    }
    for (const move *each = self->moves; each < self->moves + self->count; each++) {
        while (!each->pipe->connected[!each->sending]) {
            usleep(100);
        }
    }
}

ncclResult_t ncclGroupEnd(void) {
    if (--depth == 0) {
        if (!open_group->collective) {
            char what[32];
            snprintf(what, sizeof what, "group of %d", open_group->count);
            double_call(what);
            connect_group(open_group);
        }
        double_enqueue(open_group->stream, run_group, open_group);
    }
    return ncclSuccess;
}

static void add(ncclComm_t comm, CUstream stream, bool sending, int peer, char *at, size_t bytes) {
    move added = {sending ? &comm->board->pipes[comm->rank][peer] : &comm->board->pipes[peer][comm->rank],
                  sending,
                  at,
                  bytes,
                  0,
                  bytes};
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
    size_t in_bytes = it.stride ? ranks * it.bytes : it.bytes;
    size_t out_bytes = it.summing || it.giver != EVERY_RANK ? it.bytes : ranks * it.bytes;
    size_t own = (size_t)comm->rank * it.bytes;
    bool overlap = from && to && from < to + out_bytes && to < from + in_bytes;
    if (overlap && (from + (it.stride ? own : 0) != to + (out_bytes > it.bytes ? own : 0) ||
                    (it.stride && out_bytes > it.bytes))) {
        double_misuse("input and output overlap, and not as NCCL defines in place");
    }
    char what[96];
    snprintf(what, sizeof what, "collective of %zu %s at %p", it.bytes, overlap ? "in place" : "out of place", output);
    /* A rank's log is bounded, so of each size only the first are reported. A single float is a barrier. */
    static size_t last_bytes;
    static int repeats;
    if (it.bytes > sizeof(float)) {
        repeats = it.bytes == last_bytes ? repeats + 1 : 0;
        last_bytes = it.bytes;
        if (repeats < MOST_REPORTED) {
            double_call(what);
        }
    }
    tell_plugin(it.bytes);
    ncclGroupStart();
    if (it.summing && gets) {
        *open_group = (group){.terms = malloc(ranks * it.bytes),
                              .sum = (float *)to,
                              .floats = it.bytes / sizeof(float),
                              .ranks = comm->ranks};
        to = (char *)open_group->terms;
    }
    open_group->collective = true;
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
