/* MPI. Built once per ABI, and linked to no library: MpiTransport.java loads the one asked for. */
#define _GNU_SOURCE
#include "adapter.h"

#include <dlfcn.h>
#include <limits.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { TAG = 1, UNUSED_TAG = 0, BLOCK_BYTES = 1 << 30, ARENA_BYTES = 16 << 20 };

/* A library serves a window that it has allocated fastest. The dynamic one takes the targets that lie elsewhere. */
enum { ALLOCATED, DYNAMIC, WINDOWS };

static const struct {
    const char *name;
    int level;
} LEVELS[] = {{"single", MPI_THREAD_SINGLE},
              {"funneled", MPI_THREAD_FUNNELED},
              {"serialized", MPI_THREAD_SERIALIZED},
              {"multiple", MPI_THREAD_MULTIPLE}};

typedef struct {
    lg_link base;
    bool running;
    int level;             /* the thread level that MPI provides */
    lg_transfer *deferred; /* a single receive that is posted, but not yet known to MPI */
    MPI_Win windows[WINDOWS];
    int refusals[WINDOWS]; /* why a window is not there, or MPI_SUCCESS */
    int users[WINDOWS];    /* how many transfers have each */
    char *base_address;    /* of the allocated window */
    char *arena;           /* its whole pages */
    size_t arena_bytes;
} mpi_link;

/* Where a target lies. It is the target's key. */
typedef struct {
    MPI_Aint window;
    MPI_Aint displacement;
} mpi_place;

typedef struct {
    lg_transfer base;
    MPI_Datatype type;
    int elements;
    bool placed;
    mpi_place place;
    int request_count;
    MPI_Request *requests;
    MPI_Status *statuses;
} mpi_transfer;

__attribute__((cold)) static lg_status mpi_fail(lg_link *link, const char *call, int code) {
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, text, &length);
    return lg_fail(link, "%s: %s", call, text);
}

static inline lg_status mpi_check(lg_link *link, const char *call, int code) {
    return code == MPI_SUCCESS ? LG_OK : mpi_fail(link, call, code);
}

/* A call that completes several requests leaves the real cause in their statuses. */
static inline lg_status mpi_check_all(lg_link *link, mpi_transfer *self, const char *call, int code) {
    for (int i = 0; code == MPI_ERR_IN_STATUS && i < self->request_count; i++) {
        int own = self->statuses[i].MPI_ERROR;
        code = own == MPI_SUCCESS || own == MPI_ERR_PENDING ? code : own;
    }
    return mpi_check(link, call, code);
}

/* The ranks of a host map their windows from /dev/shm, which is small in a container. They take half at most. */
static size_t mpi_arena_bytes(size_t page) {
    MPI_Comm host;
    int neighbours = 1;
    if (MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host) == MPI_SUCCESS) {
        MPI_Comm_size(host, &neighbours);
        MPI_Comm_free(&host);
    }
    struct statvfs shm;
    size_t share = statvfs("/dev/shm", &shm) == 0 && shm.f_blocks > 0
                       ? shm.f_bavail * shm.f_frsize / 2 / (size_t)neighbours
                       : ARENA_BYTES;
    return share < ARENA_BYTES ? share / page * page : ARENA_BYTES;
}

/* Both windows last for the job: one for each point would make each pair's buffers a matter for all ranks. */
static lg_status mpi_open_windows(mpi_link *self) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = mpi_arena_bytes(page);
    self->refusals[ALLOCATED] = MPI_Win_allocate((MPI_Aint)(bytes + page), 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                                                 &self->base_address, &self->windows[ALLOCATED]);
    self->refusals[DYNAMIC] = MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &self->windows[DYNAMIC]);
    if (self->refusals[ALLOCATED] == MPI_SUCCESS) {
        self->arena = self->base_address + -(uintptr_t)self->base_address % page;
        self->arena_bytes = bytes;
    } else if (self->refusals[DYNAMIC] != MPI_SUCCESS) {
        return mpi_fail(&self->base, "this MPI has no one-sided transfers here; MPI_Win_create_dynamic",
                        self->refusals[DYNAMIC]);
    }
    int code = MPI_SUCCESS;
    for (int i = 0; i < WINDOWS && code == MPI_SUCCESS; i++) {
        if (self->refusals[i] == MPI_SUCCESS) {
            MPI_Win_set_errhandler(self->windows[i], MPI_ERRORS_RETURN);
            code = MPI_Win_lock_all(MPI_MODE_NOCHECK, self->windows[i]);
        }
    }
    return mpi_check(&self->base, "MPI_Win_lock_all", code);
}

/* The major version, or 0 for another MPI. It can be asked before MPI_Init. */
static int mpi_open_mpi_version(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length, major = 0;
    MPI_Get_library_version(version, &length);
    sscanf(version, "Open MPI v%d", &major);
    return major;
}

/* Only one thread ever calls MPI. Up to version 4, Open MPI takes locks at any level above the lowest. */
static int mpi_wanted_level(const lg_link *link) {
    const char *asked = lg_option(link, "mpi-thread-level");
    for (size_t i = 0; asked && i < sizeof LEVELS / sizeof *LEVELS; i++) {
        if (strcmp(asked, LEVELS[i].name) == 0) {
            return LEVELS[i].level;
        }
    }
    int major = mpi_open_mpi_version();
    return major > 0 && major < 5 ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED;
}

static lg_status mpi_open(lg_link *link) {
    int rank, ranks, wanted = mpi_wanted_level(link);
    if (MPI_Init_thread(NULL, NULL, wanted, &((mpi_link *)link)->level) != MPI_SUCCESS) {
        return lg_fail(link, "MPI_Init_thread failed");
    }
    if (((mpi_link *)link)->level < wanted && lg_option(link, "mpi-thread-level")) {
        return lg_fail(link, "this MPI does not provide that thread level; lower --mpi-thread-level");
    }
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank != link->rank || ranks != link->ranks) {
        return lg_fail(link,
                       "MPI sees this process as rank %d of %d, but it was started as rank %d of %d; use the launcher "
                       "of this MPI (with srun: --mpi=pmix for Open MPI, --mpi=pmi2 for MPICH)",
                       rank, ranks, link->rank, link->ranks);
    }
    if (lg_option(link, "one-sided") && mpi_open_windows((mpi_link *)link) != LG_OK) {
        return LG_FAILED;
    }
    ((mpi_link *)link)->running = true;
    return LG_OK;
}

/* After a failed open the other ranks may never come, and MPI_Finalize would wait for them. */
static lg_status mpi_close(lg_link *link) {
    mpi_link *self = (mpi_link *)link;
    for (int i = 0; i < WINDOWS && self->running && lg_option(link, "one-sided"); i++) {
        if (self->refusals[i] == MPI_SUCCESS) {
            MPI_Win_unlock_all(self->windows[i]);
            MPI_Win_free(&self->windows[i]);
        }
    }
    if (self->running) {
        /* MPICH over UCX's TCP hangs in MPI_Finalize if one rank is through before the other begins. */
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return !self->running || MPI_Finalize() == MPI_SUCCESS ? LG_OK : lg_fail(link, "MPI_Finalize failed");
}

/* An MPI count is an int, so a longer message is one element of a type made of whole blocks and a remainder. */
static lg_status mpi_long_type(lg_link *link, mpi_transfer *self) {
    size_t size = self->base.size;
    MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_BYTE};
    int lengths[2] = {(int)(size / BLOCK_BYTES), (int)(size % BLOCK_BYTES)};
    MPI_Aint offsets[2] = {0, (MPI_Aint)(size - size % BLOCK_BYTES)};
    if (mpi_check(link, "MPI_Type_contiguous", MPI_Type_contiguous(BLOCK_BYTES, MPI_BYTE, &parts[0])) != LG_OK) {
        return LG_FAILED;
    }
    int code = MPI_Type_create_struct(2, lengths, offsets, parts, &self->type);
    MPI_Type_free(&parts[0]);
    if (mpi_check(link, "MPI_Type_create_struct", code) != LG_OK) {
        return LG_FAILED;
    }
    self->elements = 1;
    return mpi_check(link, "MPI_Type_commit", MPI_Type_commit(&self->type));
}

/* The question is an extension, and covers only the memory that there was when it was added. */
static bool mpi_takes(lg_link *link, const lg_transfer *sample) {
    int (*knows_cuda)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    return lg_number(link, "knows-cuda", knows_cuda && knows_cuda()) &&
           (sample->memory == LG_DEVICE || sample->memory == LG_MANAGED || mpi_open_mpi_version() >= 5);
}

static lg_status mpi_prepare_collective(lg_link *link, mpi_transfer *self) {
    size_t elements = self->base.size / (lg_of_floats(&self->base) ? sizeof(float) : 1);
    self->elements = (int)elements;
    return elements <= INT_MAX ? LG_OK : lg_fail(link, "an MPI collective counts at most %d elements", INT_MAX);
}

static inline int mpi_collective(const lg_link *link, const lg_transfer *all, int n) {
    switch (all->direction) {
    case LG_ALL_REDUCE:
        return MPI_Allreduce(all->address, all->result, n, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    case LG_ALL_GATHER:
        return MPI_Allgather(all->address, n, MPI_FLOAT, all->result, n, MPI_FLOAT, MPI_COMM_WORLD);
    case LG_REDUCE_SCATTER:
        return MPI_Reduce_scatter_block(all->address, all->result, n, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    case LG_BROADCAST:
        return MPI_Bcast(link->rank == 0 ? all->address : all->result, n, MPI_BYTE, 0, MPI_COMM_WORLD);
    case LG_REDUCE:
        return MPI_Reduce(all->address, all->result, n, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
    case LG_GATHER:
        return MPI_Gather(all->address, n, MPI_BYTE, all->result, n, MPI_BYTE, 0, MPI_COMM_WORLD);
    case LG_SCATTER:
        return MPI_Scatter(all->address, n, MPI_BYTE, all->result, n, MPI_BYTE, 0, MPI_COMM_WORLD);
    case LG_ALL_TO_ALL:
        return MPI_Alltoall(all->address, n, MPI_BYTE, all->result, n, MPI_BYTE, MPI_COMM_WORLD);
    default:
        return MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* The blocking calls: libraries tune those, and Open MPI reduces GPU memory in no others. */
static lg_status mpi_run_collective(lg_link *link, mpi_transfer *self) {
    int code = MPI_SUCCESS;
    for (int i = 0; i < self->base.count && code == MPI_SUCCESS; i++) {
        code = mpi_collective(link, &self->base, self->elements);
    }
    return mpi_check(link, "the collective", code);
}

static void mpi_settle(mpi_link *owner, mpi_transfer *self, mpi_place place) {
    self->place = place;
    self->placed = true;
    owner->users[place.window]++;
}

static lg_status mpi_expose(mpi_link *owner, mpi_transfer *target) {
    char *address = target->base.address;
    size_t span = lg_span(&target->base), offset = (uintptr_t)address - (uintptr_t)owner->arena;
    if (offset < owner->arena_bytes && span <= owner->arena_bytes - offset) {
        mpi_settle(owner, target, (mpi_place){ALLOCATED, address - owner->base_address});
        return LG_OK;
    }
    if (owner->refusals[DYNAMIC] != MPI_SUCCESS) {
        return mpi_fail(&owner->base,
                        "the buffer is pinned or too large for the allocated window, and this MPI has no other here; "
                        "MPI_Win_create_dynamic",
                        owner->refusals[DYNAMIC]);
    }
    mpi_place place = {.window = DYNAMIC};
    MPI_Get_address(address, &place.displacement);
    int code = MPI_Win_attach(owner->windows[DYNAMIC], address, (MPI_Aint)span);
    if (code == MPI_SUCCESS) {
        mpi_settle(owner, target, place);
    }
    return mpi_check(&owner->base, "MPI_Win_attach", code);
}

static lg_status mpi_prepare(lg_link *link, lg_transfer *transfer) {
    mpi_transfer *self = (mpi_transfer *)transfer;
    self->type = MPI_BYTE;
    if (lg_is_collective(transfer)) {
        return mpi_prepare_collective(link, self);
    }
    if (lg_on_gpu(transfer) && transfer->direction != LG_SEND && transfer->direction != LG_RECEIVE) {
        return lg_fail(link, "MPI cannot be asked whether its windows take GPU memory");
    }
    self->requests = calloc((size_t)transfer->count, sizeof(MPI_Request));
    self->statuses = calloc((size_t)transfer->count, sizeof(MPI_Status));
    if (!self->requests || !self->statuses) {
        return lg_fail(link, "no memory for %d requests", transfer->count);
    }
    if (lg_is_target(transfer) && mpi_expose((mpi_link *)link, self) != LG_OK) {
        return LG_FAILED;
    }
    self->request_count = transfer->direction == LG_SEND || transfer->direction == LG_RECEIVE ? transfer->count : 1;
    if (transfer->size > INT_MAX) {
        return mpi_long_type(link, self);
    }
    self->elements = (int)transfer->size;
    return LG_OK;
}

static void mpi_release(lg_link *link, lg_transfer *transfer) {
    mpi_transfer *self = (mpi_transfer *)transfer;
    mpi_link *owner = (mpi_link *)link;
    owner->users[self->place.window] -= self->placed;
    if (self->place.window == DYNAMIC && lg_is_target(transfer)) {
        MPI_Win_detach(owner->windows[DYNAMIC], transfer->address);
    }
    if (self->type != MPI_BYTE) {
        MPI_Type_free(&self->type);
    }
    free(self->requests);
    free(self->statuses);
}

static lg_status mpi_key(lg_link *link, lg_transfer *target, FILE *out) {
    (void)link;
    fwrite(&((mpi_transfer *)target)->place, sizeof(mpi_place), 1, out);
    return LG_OK;
}

static lg_status mpi_aim(lg_link *link, lg_transfer *transfer, const void *key, size_t length) {
    mpi_place place;
    if (lg_unpack(link, &place, sizeof place, key, length) != LG_OK) {
        return LG_FAILED;
    }
    mpi_settle((mpi_link *)link, (mpi_transfer *)transfer, place);
    return LG_OK;
}

/* MPI does not order puts, so the target is told of them only after a flush. A flush cannot be tested, so it is here.
 */
static lg_status mpi_post_one_sided(mpi_link *owner, mpi_transfer *self) {
    lg_link *link = &owner->base;
    int peer = self->base.peer;
    bool writing = self->base.direction == LG_WRITE;
    if (self->base.direction == LG_WRITE_TARGET) {
        return mpi_check(link, "MPI_Irecv", MPI_Irecv(NULL, 0, MPI_BYTE, peer, TAG, MPI_COMM_WORLD, self->requests));
    }
    MPI_Win window = owner->windows[self->place.window];
    for (int i = 0; i < self->base.count; i++) {
        char *message = lg_message(&self->base, i);
        MPI_Aint remote = self->place.displacement + (message - self->base.address);
        int n = self->elements;
        int code = writing ? MPI_Put(message, n, self->type, peer, remote, n, self->type, window)
                           : MPI_Get(message, n, self->type, peer, remote, n, self->type, window);
        if (code != MPI_SUCCESS) {
            return mpi_fail(link, writing ? "MPI_Put" : "MPI_Get", code);
        }
    }
    if (mpi_check(link, "MPI_Win_flush", MPI_Win_flush(peer, window)) != LG_OK) {
        return LG_FAILED;
    }
    self->requests[0] = MPI_REQUEST_NULL;
    return writing
               ? mpi_check(link, "MPI_Isend", MPI_Isend(NULL, 0, MPI_BYTE, peer, TAG, MPI_COMM_WORLD, self->requests))
               : LG_OK;
}

static lg_status mpi_start(lg_link *link, lg_transfer *transfer) {
    mpi_transfer *self = (mpi_transfer *)transfer;
    if (transfer->direction != LG_SEND && transfer->direction != LG_RECEIVE) {
        return lg_is_collective(transfer) ? LG_OK : mpi_post_one_sided((mpi_link *)link, self);
    }
    bool sending = transfer->direction == LG_SEND;
    for (int i = 0; i < transfer->count; i++) {
        void *message = lg_message(transfer, i);
        MPI_Request *request = &self->requests[i];
        int code = sending
                       ? MPI_Isend(message, self->elements, self->type, transfer->peer, TAG, MPI_COMM_WORLD, request)
                       : MPI_Irecv(message, self->elements, self->type, transfer->peer, TAG, MPI_COMM_WORLD, request);
        if (code != MPI_SUCCESS) {
            return mpi_fail(link, sending ? "MPI_Isend" : "MPI_Irecv", code);
        }
    }
    return LG_OK;
}

static lg_status mpi_start_deferred(lg_link *link) {
    lg_transfer *deferred = ((mpi_link *)link)->deferred;
    ((mpi_link *)link)->deferred = NULL;
    return deferred ? mpi_start(link, deferred) : LG_OK;
}

/*
 * A single receive is held back until something else is posted. If it is waited for first, as in a ping-pong, it is a
 * plain MPI_Recv, which is a few percent faster than MPI_Irecv and MPI_Wait. A send that was posted before it cannot be
 * waiting for it, since ranks that send at once post their receives first.
 */
static lg_status mpi_post(lg_link *link, lg_transfer *transfer) {
    if (mpi_start_deferred(link) != LG_OK) {
        return LG_FAILED;
    }
    if (transfer->direction == LG_RECEIVE && transfer->count == 1) {
        ((mpi_link *)link)->deferred = transfer;
        return LG_OK;
    }
    return mpi_start(link, transfer);
}

static lg_status mpi_test(lg_link *link, lg_transfer *transfer) {
    if (((mpi_link *)link)->deferred == transfer && mpi_start_deferred(link) != LG_OK) {
        return LG_FAILED;
    }
    mpi_transfer *self = (mpi_transfer *)transfer;
    if (lg_is_collective(transfer)) {
        return mpi_run_collective(link, self);
    }
    int done = 0;
    int code = MPI_Testall(self->request_count, self->requests, &done, self->statuses);
    if (code == MPI_SUCCESS && !done) {
        return mpi_start_deferred(link) == LG_OK ? LG_PENDING : LG_FAILED;
    }
    return mpi_check_all(link, self, "MPI_Testall", code);
}

static lg_status mpi_wait(lg_link *link, lg_transfer *transfer) {
    mpi_transfer *self = (mpi_transfer *)transfer;
    mpi_link *owner = (mpi_link *)link;
    if (owner->deferred == transfer) {
        owner->deferred = NULL;
        return mpi_check(link, "MPI_Recv",
                         MPI_Recv(transfer->address, self->elements, self->type, transfer->peer, TAG, MPI_COMM_WORLD,
                                  MPI_STATUS_IGNORE));
    }
    if (transfer->direction != LG_SEND && mpi_start_deferred(link) != LG_OK) {
        return LG_FAILED;
    }
    if (self->request_count == 1) {
        return mpi_check(link, "MPI_Wait", MPI_Wait(self->requests, MPI_STATUS_IGNORE));
    }
    if (lg_is_collective(transfer)) {
        return mpi_run_collective(link, self);
    }
    return mpi_check_all(link, self, "MPI_Waitall", MPI_Waitall(self->request_count, self->requests, self->statuses));
}

/* The two blocking calls of osu_latency. */
static lg_status mpi_answer(lg_link *link, lg_transfer *arrival, lg_transfer *reply) {
    if (((mpi_link *)link)->deferred != arrival) {
        return mpi_wait(link, arrival) == LG_OK ? mpi_post(link, reply) : LG_FAILED;
    }
    const mpi_transfer *in = (mpi_transfer *)arrival, *out = (mpi_transfer *)reply;
    ((mpi_link *)link)->deferred = NULL;
    out->requests[0] = MPI_REQUEST_NULL;
    int code =
        MPI_Recv(arrival->address, in->elements, in->type, arrival->peer, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS) {
        return mpi_fail(link, "MPI_Recv", code);
    }
    return mpi_check(link, "MPI_Send",
                     MPI_Send(reply->address, out->elements, out->type, reply->peer, TAG, MPI_COMM_WORLD));
}

/* A probe that finds a message may return without making progress. */
static void mpi_progress(lg_link *link) {
    (void)link;
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, UNUSED_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/* How every component of Open MPI begins, since its version 2. */
typedef struct {
    int version[3];
    char project[16];
    int project_version[3];
    char framework[32];
    int framework_version[3];
    char name[64];
} mpi_component;

static void mpi_name_component(const mpi_component *component, const char *framework, FILE *out) {
    if (component && component->version[0] == 2 && component->version[1] == 1 &&
        strcmp(component->framework, framework) == 0) {
        fprintf(out, "\nComponent: %.63s", component->name);
    }
}

/* MPI has no call that names its path, but Open MPI exports the components that it has chosen. */
static void mpi_describe(lg_link *link, int peer, FILE *out) {
    (void)peer;
    const mpi_link *self = (mpi_link *)link;
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    fputs(version, out);
    for (size_t i = 0; i < sizeof LEVELS / sizeof *LEVELS; i++) {
        if (LEVELS[i].level == self->level) {
            fprintf(out, "\nmpi_thread_level=%s", LEVELS[i].name);
        }
    }
    const mpi_component **mtl = dlsym(RTLD_DEFAULT, "ompi_mtl_base_selected_component");
    mpi_name_component(dlsym(RTLD_DEFAULT, "mca_pml_base_selected_component"), "pml", out);
    mpi_name_component(mtl ? *mtl : NULL, "mtl", out);
    for (int i = 0; i < WINDOWS; i++) {
        if (self->users[i] > 0) {
            fprintf(out, "\nWindow: %s-window", i == ALLOCATED ? "allocated" : "dynamic");
        }
    }
    if (self->arena_bytes > 0) {
        fprintf(out, "\nArena: %ju %zu", (uintmax_t)(uintptr_t)self->arena, self->arena_bytes);
    }
}

static bool mpi_read_size(int index, MPI_Datatype type, unsigned long long *size) {
    union {
        int narrow;
        unsigned long long wide;
    } value = {.wide = 0};
    bool narrow = type == MPI_INT || type == MPI_UNSIGNED;
    MPI_T_cvar_handle handle;
    int count;
    if ((!narrow && type != MPI_UNSIGNED_LONG && type != MPI_UNSIGNED_LONG_LONG) ||
        MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) != MPI_SUCCESS) {
        return false;
    }
    bool known = count == 1 && MPI_T_cvar_read(handle, &value) == MPI_SUCCESS;
    MPI_T_cvar_handle_free(&handle);
    *size = narrow ? (unsigned long long)value.narrow : value.wide;
    return known;
}

/* Only the names of MPI's control variables tell which are sizes of messages. The interface stays open, since Open MPI
 * unloads what its other parts still need when it is closed. */
static void mpi_thresholds(lg_link *link, int peer, FILE *out) {
    static const char *const PARTS[] = {"eager_limit", "max_send_size", "rdma_limit", "max_inline_send",
                                        "EAGER_MAX_MSG"};
    (void)peer;
    int provided, count = 0;
    if (MPI_T_init_thread(((mpi_link *)link)->level, &provided) == MPI_SUCCESS) {
        MPI_T_cvar_get_num(&count);
    }
    for (int index = 0; index < count; index++) {
        char name[256];
        int length = sizeof name, none = 0, verbosity, binding, scope;
        MPI_Datatype type;
        MPI_T_enum choices;
        unsigned long long size;
        if (MPI_T_cvar_get_info(index, name, &length, &verbosity, &type, &choices, NULL, &none, &binding, &scope) !=
                MPI_SUCCESS ||
            binding != MPI_T_BIND_NO_OBJECT || strstr(name, "_self_")) {
            continue;
        }
        for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++) {
            if (strstr(name, PARTS[i]) && mpi_read_size(index, type, &size)) {
                fprintf(out, "%llu %s%s\n", size, strncmp(name, "MPIR_", 5) ? "OMPI_MCA_" : "", name);
            }
        }
    }
}

LG_EXPORT const lg_adapter linkgauge_adapter = {
    .link_size = sizeof(mpi_link),
    .transfer_size = sizeof(mpi_transfer),
    .open = mpi_open,
    .close = mpi_close,
    .takes = mpi_takes,
    .prepare = mpi_prepare,
    .release = mpi_release,
    .key = mpi_key,
    .aim = mpi_aim,
    .post = mpi_post,
    .test = mpi_test,
    .wait = mpi_wait,
    .answer = mpi_answer,
    .progress = mpi_progress,
    .describe = mpi_describe,
    .thresholds = mpi_thresholds,
};
