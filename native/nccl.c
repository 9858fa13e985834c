/*
 * NCCL, on one communicator of all ranks and one stream. It is linked to no library: Java has loaded the driver, made
 * the rank's context current, and loaded NCCL. A transfer is complete when the stream is next found empty.
 *
 * A send holds the stream until its receive runs, so ranks that send to each other at once must put both into one
 * group. Posts therefore wait, and go to NCCL together when one of them is tested. Such ranks post their receives
 * first. A receive that is posted after a send may be the answer to it, and so begins a new group.
 */
#define _GNU_SOURCE
#include "adapter.h"

#include <cuda.h>
#include <dlfcn.h>
#include <nccl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* Asking NCCL for errors takes a lock, so it is done at every so many vain polls. */
enum { POLLS_PER_CHECK = 4096 };

/* NCCL searches the topology by recursion, which overruns a smaller stack from a few dozen GPUs on. */
enum { STACK_BYTES = 8 << 20 };

/* NCCL has these from 2.28 on, so they are looked up when they are needed. */
typedef ncclResult_t nccl_rooted(const void *, void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t);
typedef ncclResult_t nccl_rootless(const void *, void *, size_t, ncclDataType_t, ncclComm_t, cudaStream_t);

typedef struct nccl_transfer {
    lg_transfer base;
    void *call;
    bool held;
    uint64_t launch; /* the number of its last; 0 before the first */
    struct nccl_transfer *next;
} nccl_transfer;

typedef struct {
    lg_link base;
    ncclUniqueId id;
    ncclComm_t world;
    CUstream stream;
    CUdeviceptr spare; /* NCCL drops an empty message, so one travels as the first of these bytes to the second */
    nccl_transfer *first_held;
    nccl_transfer *last_held;
    bool *met; /* by peer: whether both directions are connected */
    uint64_t launched;
    uint64_t completed;
    unsigned polls;
    CUcontext context;
    cpu_set_t cpus; /* of NCCL's threads */
    ncclResult_t joined;
} nccl_link;

/*
 * NCCL tells its choice of algorithm only to its log and to a profiler, and NcclTransport names this library as one.
 * These are the layouts of version 4 of that interface, which NCCL has from 2.27 on, and whose header it does not
 * install.
 */
enum { COLLECTIVE_EVENT = 1 << 1 };

typedef struct {
    uint8_t type;
    void *parent;
    int rank;
    uint64_t sequence;
    const void *function, *input, *output;
    size_t count;
    int root;
    const char *datatype;
    uint8_t channels, warps;
    const char *algorithm, *protocol;
} nccl_event;

typedef struct {
    const char *name;
    ncclResult_t (*init)(void **, int *, const char *, uint64_t, int, int, int, void *);
    ncclResult_t (*start)(void *, void **, nccl_event *);
    ncclResult_t (*stop)(void *);
    ncclResult_t (*record)(void *, int, void *);
    ncclResult_t (*finalize)(void *);
} nccl_profiler;

/* NCCL gives a profiler no argument of ours, and may call it on any thread. The names are its constants. */
static struct {
    atomic_int *wanted;
    const char *_Atomic algorithm;
    const char *_Atomic protocol;
} choice;

static ncclResult_t profiler_init(void **context, int *wanted, const char *name, uint64_t hash, int hosts, int ranks,
                                  int rank, void *log) {
    (void)name, (void)hash, (void)hosts, (void)ranks, (void)rank, (void)log;
    *context = &choice;
    *wanted = 0;
    choice.wanted = (atomic_int *)wanted;
    return ncclSuccess;
}

/* Without a handle for a group, NCCL 2.27 would not tell of the collectives in it. */
static ncclResult_t profiler_start(void *context, void **handle, nccl_event *event) {
    *handle = context;
    if (event->type == COLLECTIVE_EVENT) {
        choice.protocol = event->protocol;
        choice.algorithm = event->algorithm;
    }
    return ncclSuccess;
}

static ncclResult_t profiler_stop(void *handle) {
    (void)handle;
    return ncclSuccess;
}

static ncclResult_t profiler_record(void *handle, int state, void *details) {
    (void)handle, (void)state, (void)details;
    return ncclSuccess;
}

LG_EXPORT const nccl_profiler ncclProfiler_v4 = {"Linkgauge",   profiler_init,   profiler_start,
                                                 profiler_stop, profiler_record, profiler_stop};

static void profile(bool on) {
    if (choice.wanted) {
        *choice.wanted = on ? COLLECTIVE_EVENT : 0;
    }
}

static inline lg_status nccl_check(lg_link *link, const char *call, ncclResult_t code) {
    return code == ncclSuccess
               ? LG_OK
               : lg_fail(link, "%s: %s; --env NCCL_DEBUG=WARN shows why", call, ncclGetErrorString(code));
}

static inline lg_status cuda_check(lg_link *link, const char *call, CUresult code) {
    if (code == CUDA_SUCCESS) {
        return LG_OK;
    }
    const char *name = NULL;
    cuGetErrorName(code, &name);
    return lg_fail(link, "%s: %s", call, name ? name : "an unknown CUDA error");
}

static lg_status nccl_open(lg_link *link) {
    nccl_link *self = (nccl_link *)link;
    if (!(self->met = calloc((size_t)link->ranks, sizeof *self->met))) {
        return lg_fail(link, "out of memory");
    }
    /* The process's first thread is never pinned. With more CPUs than a set holds, this fails and leaves it empty. */
    sched_getaffinity(getpid(), sizeof self->cpus, &self->cpus);
    if (cuda_check(link, "cuCtxGetCurrent", cuCtxGetCurrent(&self->context)) != LG_OK ||
        cuda_check(link, "cuStreamCreate", cuStreamCreate(&self->stream, CU_STREAM_NON_BLOCKING)) != LG_OK ||
        cuda_check(link, "cuMemAlloc", cuMemAlloc(&self->spare, sizeof(float))) != LG_OK) {
        return LG_FAILED;
    }
    return link->rank == 0 ? nccl_check(link, "ncclGetUniqueId", ncclGetUniqueId(&self->id)) : LG_OK;
}

static lg_status nccl_close(lg_link *link) {
    nccl_link *self = (nccl_link *)link;
    lg_status status = self->world ? nccl_check(link, "ncclCommDestroy", ncclCommDestroy(self->world)) : LG_OK;
    if (self->spare) {
        cuMemFree(self->spare);
    }
    if (self->stream) {
        cuStreamDestroy(self->stream);
    }
    free(self->met);
    return status;
}

/* NCCL's proxy threads drive the network, and inherit this thread's cores. On the rank's one core, the rank spins. */
static void *nccl_joining(void *argument) {
    nccl_link *self = argument;
    sched_setaffinity(0, sizeof self->cpus, &self->cpus);
    self->joined = cuCtxSetCurrent(self->context) == CUDA_SUCCESS
                       ? ncclCommInitRank(&self->world, self->base.ranks, self->id, self->base.rank)
                       : ncclUnhandledCudaError;
    return NULL;
}

/*
 * Returns an errno. A Java thread has 1 or 2 MiB of stack, and under "ulimit -s unlimited" so have NCCL's own. The
 * JVM's threads do not take the default that is raised here.
 */
static int nccl_join(nccl_link *self) {
    pthread_attr_t usual;
    size_t bytes;
    int fault = pthread_getattr_default_np(&usual);
    if (fault) {
        return fault;
    }
    if (pthread_attr_getstacksize(&usual, &bytes) == 0 && bytes < STACK_BYTES) {
        pthread_attr_setstacksize(&usual, STACK_BYTES);
        fault = pthread_setattr_default_np(&usual);
    }
    pthread_attr_destroy(&usual);
    pthread_t thread;
    fault = fault ? fault : pthread_create(&thread, NULL, nccl_joining, self);
    return fault ? fault : pthread_join(thread, NULL);
}

/* Rank 0's address names the communicator, and the others need none. */
static lg_status nccl_address(lg_link *link, int peer, FILE *out) {
    (void)peer;
    fwrite(&((nccl_link *)link)->id, sizeof(ncclUniqueId), link->rank == 0, out);
    return LG_OK;
}

static lg_status nccl_connect(lg_link *link, int peer, const void *address, size_t length) {
    nccl_link *self = (nccl_link *)link;
    if (peer != 0 || self->world) {
        return LG_OK;
    }
    if (lg_unpack(link, &self->id, sizeof self->id, address, length) != LG_OK) {
        return LG_FAILED;
    }
    int fault = nccl_join(self);
    if (fault) {
        return lg_fail(link, "cannot start a thread for NCCL: %s", strerror(fault));
    }
    ncclResult_t code = self->joined;
    if (code != ncclSuccess) {
        self->world = NULL;
    }
    return code == ncclInvalidUsage
               ? lg_fail(link, "NCCL refuses these ranks; each needs a GPU of its own, so start no more on a host than "
                               "it has; if some are idle, change --gpu or CUDA_VISIBLE_DEVICES, or under Slurm ask "
                               "for --gpus-per-node (--env NCCL_DEBUG=WARN shows more)")
               : nccl_check(link, "ncclCommInitRank", code);
}

static lg_status nccl_prepare(lg_link *link, lg_transfer *transfer) {
    if (transfer->direction >= LG_GATHER) {
        const char *name =
            (const char *[]){"ncclGather", "ncclScatter", "ncclAlltoAll"}[transfer->direction - LG_GATHER];
        if (!(((nccl_transfer *)transfer)->call = dlsym(RTLD_DEFAULT, name))) {
            return lg_fail(link, "this NCCL has no %s, which came with 2.28", name);
        }
    }
    choice.algorithm = NULL;
    return LG_OK;
}

static void nccl_release(lg_link *link, lg_transfer *transfer) {
    (void)link;
    (void)transfer;
}

static ncclResult_t nccl_issue(nccl_link *self, const lg_transfer *transfer, int index) {
    bool empty = transfer->size == 0;
    char *message = empty ? (char *)self->spare + (transfer->direction == LG_RECEIVE) : lg_message(transfer, index);
    char *result = transfer->result ? transfer->result + (size_t)index * transfer->stride : NULL;
    size_t floats = transfer->size / sizeof(float);
    void *call = ((const nccl_transfer *)transfer)->call;
    switch (transfer->direction) {
    case LG_SEND:
        return ncclSend(message, transfer->size + empty, ncclUint8, transfer->peer, self->world, self->stream);
    case LG_RECEIVE:
        return ncclRecv(message, transfer->size + empty, ncclUint8, transfer->peer, self->world, self->stream);
    case LG_ALL_REDUCE:
        return ncclAllReduce(message, result, floats, ncclFloat32, ncclSum, self->world, self->stream);
    case LG_ALL_GATHER:
        return ncclAllGather(message, result, floats, ncclFloat32, self->world, self->stream);
    case LG_REDUCE_SCATTER:
        return ncclReduceScatter(message, result, floats, ncclFloat32, ncclSum, self->world, self->stream);
    case LG_BARRIER: /* NCCL has none, and this holds the ranks together before a rooted collective. */
        return ncclAllReduce((void *)self->spare, (void *)self->spare, 1, ncclFloat32, ncclSum, self->world,
                             self->stream);
    case LG_BROADCAST:
        return ncclBroadcast(self->base.rank == 0 ? message : result, result, transfer->size, ncclUint8, 0, self->world,
                             self->stream);
    case LG_REDUCE:
        return ncclReduce(message, result, floats, ncclFloat32, ncclSum, 0, self->world, self->stream);
    case LG_GATHER:
    case LG_SCATTER:
        return ((nccl_rooted *)call)(message, result, transfer->size, ncclUint8, 0, self->world, self->stream);
    case LG_ALL_TO_ALL:
        return ((nccl_rootless *)call)(message, result, transfer->size, ncclUint8, self->world, self->stream);
    default:
        return ncclInvalidArgument;
    }
}

/*
 * NCCL connects each direction of a pair in the first group that uses it, and waits there for the peer to do the same.
 * A peer that first awaits our message never would. So before a pair's first message, both ends use both directions.
 */
static ncclResult_t nccl_meet(nccl_link *self) {
    ncclResult_t code = ncclSuccess;
    bool grouped = false;
    for (nccl_transfer *each = self->first_held; each && code == ncclSuccess; each = each->next) {
        int peer = each->base.peer;
        if (!self->met[peer]) {
            self->met[peer] = true;
            code = grouped ? code : ncclGroupStart();
            grouped = true;
            for (lg_direction direction = LG_SEND; direction <= LG_RECEIVE && code == ncclSuccess; direction++) {
                code = nccl_issue(self, &(lg_transfer){.direction = direction, .peer = peer}, 0);
            }
        }
    }
    ncclResult_t ended = grouped ? ncclGroupEnd() : ncclSuccess;
    return code == ncclSuccess ? ended : code;
}

static ncclResult_t nccl_launch_messages(nccl_link *self) {
    ncclResult_t code = nccl_meet(self);
    if (code != ncclSuccess || (code = ncclGroupStart()) != ncclSuccess) {
        return code;
    }
    for (nccl_transfer *each = self->first_held; each; each = each->next) {
        for (int i = 0; i < each->base.count && code == ncclSuccess; i++) {
            code = nccl_issue(self, &each->base, i);
        }
    }
    ncclResult_t ended = ncclGroupEnd();
    return code == ncclSuccess ? ended : code;
}

/* In a group they would run side by side, and nccl-tests runs them in turn. Only a transfer's very first is profiled.
 */
static ncclResult_t nccl_launch_collectives(nccl_link *self, const nccl_transfer *all) {
    ncclResult_t code = ncclSuccess;
    for (int i = 0; i < all->base.count && code == ncclSuccess; i++) {
        profile(i == 0 && all->launch == 0 && all->base.direction != LG_BARRIER);
        code = nccl_issue(self, &all->base, i);
    }
    profile(false);
    return code;
}

static lg_status nccl_launch(nccl_link *self) {
    ncclResult_t code = lg_is_collective(&self->first_held->base) ? nccl_launch_collectives(self, self->first_held)
                                                                  : nccl_launch_messages(self);
    for (self->launched++; self->first_held; self->first_held = self->first_held->next) {
        self->first_held->held = false;
        self->first_held->launch = self->launched;
    }
    return nccl_check(&self->base, "starting a transfer", code);
}

static lg_status nccl_post(lg_link *link, lg_transfer *transfer) {
    nccl_link *owner = (nccl_link *)link;
    nccl_transfer *self = (nccl_transfer *)transfer;
    if (owner->first_held) {
        lg_direction before = owner->last_held->base.direction;
        bool joins = transfer->direction == LG_SEND ? before <= LG_RECEIVE
                                                    : transfer->direction == LG_RECEIVE && before == LG_RECEIVE;
        if (!joins && nccl_launch(owner) != LG_OK) {
            return LG_FAILED;
        }
    }
    self->held = true;
    self->next = NULL;
    *(owner->first_held ? &owner->last_held->next : &owner->first_held) = self;
    owner->last_held = self;
    return LG_OK;
}

static lg_status nccl_test(lg_link *link, lg_transfer *transfer) {
    nccl_link *owner = (nccl_link *)link;
    nccl_transfer *self = (nccl_transfer *)transfer;
    /* A window is queued whole before any of it is awaited. Only a last receive waits for the send that may join it. */
    bool due = self->held || (owner->first_held && owner->last_held->base.direction != LG_RECEIVE);
    if (due && nccl_launch(owner) != LG_OK) {
        return LG_FAILED;
    }
    if (self->launch <= owner->completed) {
        return LG_OK;
    }
    CUresult state = cuStreamQuery(owner->stream);
    if (state != CUDA_ERROR_NOT_READY) {
        owner->completed = owner->launched;
        return cuda_check(link, "cuStreamQuery", state);
    }
    ncclResult_t fault = ncclSuccess;
    if (++owner->polls % POLLS_PER_CHECK == 0) {
        ncclCommGetAsyncError(owner->world, &fault);
    }
    return nccl_check(link, "a transfer failed", fault) == LG_OK ? LG_PENDING : LG_FAILED;
}

/* From 2.9 on, the minor version has two digits. */
static void nccl_describe(lg_link *link, int peer, FILE *out) {
    (void)peer;
    int version = 0;
    ncclGetVersion(&version);
    int unit = version < 10000 ? 1000 : 10000;
    fprintf(out, "NCCL %d.%d.%d\n", version / unit, version % unit / 100, version % 100);
    fprintf(out, "nccl_cpus=%d\n", CPU_COUNT(&((nccl_link *)link)->cpus));
    if (choice.algorithm && choice.protocol) {
        fprintf(out, "%s/%s\n", choice.algorithm, choice.protocol);
    }
}

LG_EXPORT const lg_adapter linkgauge_adapter = {
    .link_size = sizeof(nccl_link),
    .transfer_size = sizeof(nccl_transfer),
    .open = nccl_open,
    .close = nccl_close,
    .address = nccl_address,
    .connect = nccl_connect,
    .prepare = nccl_prepare,
    .release = nccl_release,
    .post = nccl_post,
    .test = nccl_test,
    .describe = nccl_describe,
};
