/*
 * NCCL, on one communicator of all ranks and one stream. It is linked to no library: Java has loaded the driver, made
 * the rank's context current, and loaded NCCL. A transfer is complete when the GPU has passed its event.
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
#include <sched.h>
#include <unistd.h>

/* Asking NCCL for errors takes a lock, so it is done at every so many vain polls. */
enum { POLLS_PER_CHECK = 4096 };

/* NCCL has these from 2.28 on, so they are looked up when they are needed. */
typedef ncclResult_t nccl_rooted(const void *, void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t);
typedef ncclResult_t nccl_rootless(const void *, void *, size_t, ncclDataType_t, ncclComm_t, cudaStream_t);

typedef struct nccl_transfer {
    lg_transfer base;
    CUevent done;
    void *call;
    bool held;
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
    unsigned polls;
} nccl_link;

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
    if (cuda_check(link, "cuStreamCreate", cuStreamCreate(&self->stream, CU_STREAM_NON_BLOCKING)) != LG_OK ||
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
    return status;
}

/*
 * NCCL's proxy threads drive the network, and would inherit the rank's one core, where the rank spins. So they start
 * with the cores of the process's first thread, which is never pinned.
 */
static ncclResult_t nccl_join(nccl_link *self) {
    cpu_set_t pinned, all;
    bool widened = sched_getaffinity(0, sizeof pinned, &pinned) == 0 &&
                   sched_getaffinity(getpid(), sizeof all, &all) == 0 && sched_setaffinity(0, sizeof all, &all) == 0;
    ncclResult_t code = ncclCommInitRank(&self->world, self->base.ranks, self->id, self->base.rank);
    if (widened) {
        sched_setaffinity(0, sizeof pinned, &pinned);
    }
    return code;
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
    ncclResult_t code = nccl_join(self);
    if (code != ncclSuccess) {
        self->world = NULL;
    }
    return code == ncclInvalidUsage
               ? lg_fail(link, "NCCL refuses these ranks; each needs a GPU of its own, so start no more on a host than "
                               "it has, and check --gpu (--env NCCL_DEBUG=WARN shows more)")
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
    return cuda_check(link, "cuEventCreate",
                      cuEventCreate(&((nccl_transfer *)transfer)->done, CU_EVENT_DISABLE_TIMING));
}

static void nccl_release(lg_link *link, lg_transfer *transfer) {
    (void)link;
    if (((nccl_transfer *)transfer)->done) {
        cuEventDestroy(((nccl_transfer *)transfer)->done);
    }
}

static ncclResult_t nccl_issue(nccl_link *self, const lg_transfer *transfer, int index) {
    bool empty = transfer->size == 0;
    char *message = empty ? (char *)self->spare + (transfer->direction == LG_RECEIVE) : lg_message(transfer, index);
    size_t floats = transfer->size / sizeof(float);
    void *call = ((const nccl_transfer *)transfer)->call;
    switch (transfer->direction) {
    case LG_SEND:
        return ncclSend(message, transfer->size + empty, ncclUint8, transfer->peer, self->world, self->stream);
    case LG_RECEIVE:
        return ncclRecv(message, transfer->size + empty, ncclUint8, transfer->peer, self->world, self->stream);
    case LG_ALL_REDUCE:
        return ncclAllReduce(message, transfer->result, floats, ncclFloat32, ncclSum, self->world, self->stream);
    case LG_ALL_GATHER:
        return ncclAllGather(message, transfer->result, floats, ncclFloat32, self->world, self->stream);
    case LG_REDUCE_SCATTER:
        return ncclReduceScatter(message, transfer->result, floats, ncclFloat32, ncclSum, self->world, self->stream);
    case LG_BARRIER: /* NCCL has none, and this holds the ranks together before a rooted collective. */
        return ncclAllReduce((void *)self->spare, (void *)self->spare, 1, ncclFloat32, ncclSum, self->world,
                             self->stream);
    case LG_BROADCAST:
        message = self->base.rank == 0 ? message : transfer->result;
        return ncclBroadcast(message, message, transfer->size, ncclUint8, 0, self->world, self->stream);
    case LG_REDUCE:
        return ncclReduce(message, transfer->result, floats, ncclFloat32, ncclSum, 0, self->world, self->stream);
    case LG_GATHER:
    case LG_SCATTER:
        return ((nccl_rooted *)call)(message, transfer->result, transfer->size, ncclUint8, 0, self->world,
                                     self->stream);
    case LG_ALL_TO_ALL:
        return ((nccl_rootless *)call)(message, transfer->result, transfer->size, ncclUint8, self->world, self->stream);
    default:
        return ncclInvalidArgument;
    }
}

/* Collectives in a group would run side by side, and nccl-tests runs them in turn. */
static lg_status nccl_launch(nccl_link *self) {
    bool grouped = !lg_is_collective(&self->first_held->base);
    ncclResult_t code = grouped ? ncclGroupStart() : ncclSuccess;
    for (nccl_transfer *each = self->first_held; each; each = each->next) {
        for (int i = 0; i < each->base.count && code == ncclSuccess; i++) {
            code = nccl_issue(self, &each->base, i);
        }
    }
    ncclResult_t ended = grouped ? ncclGroupEnd() : ncclSuccess;
    lg_status status = nccl_check(&self->base, "starting a transfer", code == ncclSuccess ? ended : code);
    for (; self->first_held && status == LG_OK; self->first_held = self->first_held->next) {
        self->first_held->held = false;
        status = cuda_check(&self->base, "cuEventRecord", cuEventRecord(self->first_held->done, self->stream));
    }
    return status;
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
    if (self->held && nccl_launch(owner) != LG_OK) {
        return LG_FAILED;
    }
    CUresult state = cuEventQuery(self->done);
    if (state != CUDA_ERROR_NOT_READY) {
        return cuda_check(link, "cuEventQuery", state);
    }
    ncclResult_t fault = ncclSuccess;
    if (++owner->polls % POLLS_PER_CHECK == 0) {
        ncclCommGetAsyncError(owner->world, &fault);
    }
    return nccl_check(link, "a transfer failed", fault) == LG_OK ? LG_PENDING : LG_FAILED;
}

/* From 2.9 on, the minor version has two digits. */
static void nccl_describe(lg_link *link, int peer, FILE *out) {
    (void)link;
    (void)peer;
    int version = 0;
    ncclGetVersion(&version);
    int unit = version < 10000 ? 1000 : 10000;
    fprintf(out, "NCCL %d.%d.%d", version / unit, version % unit / 100, version % 100);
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
