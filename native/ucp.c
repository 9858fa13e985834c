/*
 * UCX's UCP layer. A message's tag is its sender's rank and the pair's epoch. A write is followed, after a fence, by a
 * put of its number.
 */
#define _GNU_SOURCE
#include "adapter.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <ucp/api/ucp.h>

/* UCX frees an endpoint that its peer has connected to only with the worker, so after this many the worker is renewed.
 */
enum { MOST_CLOSED = 32 };

typedef struct {
    ucp_ep_h endpoint;
    ucs_status_t fault;
    ucp_tag_t epoch; /* the part of each tag that changes when either end recovers */
} ucx_peer;

typedef struct {
    lg_link base;
    ucp_context_h context;
    ucp_worker_h worker;
    ucx_peer *peers;
    int connected;
    int closed;          /* endpoints, since the worker was made */
    int writes;          /* and their targets, that are prepared */
    uint64_t generation; /* how often it has recovered */
    char *config;        /* as UCX prints it */
} ucx_link;

/* Memory that the peer reaches: registered on the target's side, and known by address and key on the other. */
typedef struct {
    ucp_mem_h handle;
    uint64_t address;
    ucp_rkey_h key;
} ucx_region;

/* Holds only the requests that did not complete at once; those before `completed` are freed. */
typedef struct {
    lg_transfer base;
    void **requests;
    int posted;
    int completed;
    ucx_region data;
    ucx_region signal;
    uint64_t posts;
    _Atomic uint64_t arrivals; /* the signal: how many of the peer's posts are in place */
} ucx_transfer;

static const ucp_request_param_t PLAIN = {.op_attr_mask = 0};

static inline lg_status ucx_check(lg_link *link, const char *call, ucs_status_t status) {
    return status == UCS_OK ? LG_OK : lg_fail(link, "%s: %s", call, ucs_status_string(status));
}

static lg_status ucx_start_context(ucx_link *self) {
    lg_link *link = &self->base;
    ucp_config_t *config;
    if (ucx_check(link, "ucp_config_read", ucp_config_read(NULL, NULL, &config)) != LG_OK) {
        return LG_FAILED;
    }
    const char *device = lg_option(link, "device");
    lg_status status =
        device ? ucx_check(link, "ucp_config_modify", ucp_config_modify(config, "NET_DEVICES", device)) : LG_OK;
    size_t length;
    FILE *text = open_memstream(&self->config, &length);
    if (text) {
        ucp_config_print(config, text, NULL, UCS_CONFIG_PRINT_CONFIG);
        fclose(text);
    } else {
        status = lg_fail(link, "no memory for UCX's settings");
    }
    if (status == LG_OK) {
        /* UCX chooses among its transports by the number of endpoints. Open MPI and MPICH give the job's size too. */
        ucp_params_t params = {.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS,
                               .estimated_num_eps = (size_t)link->ranks,
                               .features = UCP_FEATURE_TAG | (lg_option(link, "one-sided") ? UCP_FEATURE_RMA : 0)};
        status = ucx_check(link, "ucp_init", ucp_init(&params, config, &self->context));
    }
    ucp_config_release(config);
    return status;
}

/*
 * By default UCX waits in the kernel's connect, for minutes on a dead link. It warns of a variable that none of its
 * transports has read, so this one is set only where it has TCP.
 */
static void ucx_connect_without_blocking(ucx_link *self) {
    char *resources = NULL;
    size_t length;
    FILE *text = open_memstream(&resources, &length);
    if (text) {
        ucp_context_print_info(self->context, text);
        fclose(text);
        if (strstr(resources, " tcp/")) {
            setenv("UCX_TCP_CONN_NB", "y", 0);
        }
        free(resources);
    }
}

static lg_status ucx_new_worker(ucx_link *self) {
    if (self->worker) {
        ucp_worker_destroy(self->worker);
        self->worker = NULL;
    }
    self->closed = 0;
    ucp_worker_params_t params = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                  .thread_mode = UCS_THREAD_MODE_SINGLE};
#if UCP_API_VERSION >= UCP_VERSION(1, 11)
    /* Abandoned requests go with the worker. */
    params.field_mask |= UCP_WORKER_PARAM_FIELD_FLAGS;
    params.flags = UCP_WORKER_FLAG_IGNORE_REQUEST_LEAK;
#endif
    return ucx_check(&self->base, "ucp_worker_create", ucp_worker_create(self->context, &params, &self->worker));
}

static lg_status ucx_open(lg_link *link) {
    ucx_link *self = (ucx_link *)link;
    self->peers = calloc((size_t)link->ranks, sizeof(ucx_peer));
    if (!self->peers) {
        return lg_fail(link, "no memory for %d endpoints", link->ranks);
    }
    if (ucx_start_context(self) != LG_OK) {
        return LG_FAILED;
    }
    ucx_connect_without_blocking(self);
    /* The fence after a write can wait inside UCX, and a peer's key must not outlive its endpoint. */
    link->recoverable = !lg_option(link, "one-sided");
    return ucx_new_worker(self);
}

static lg_status ucx_close(lg_link *link) {
    ucx_link *self = (ucx_link *)link;
    if (self->worker) {
        ucp_worker_destroy(self->worker);
    }
    if (self->context) {
        ucp_cleanup(self->context);
    }
    free(self->peers);
    free(self->config);
    return LG_OK;
}

static lg_status ucx_address(lg_link *link, int peer, FILE *out) {
    (void)peer;
    ucx_link *self = (ucx_link *)link;
    if (self->connected == 0 && self->closed >= MOST_CLOSED && ucx_new_worker(self) != LG_OK) {
        return LG_FAILED;
    }
    ucp_address_t *address;
    size_t length;
    if (ucx_check(link, "ucp_worker_get_address", ucp_worker_get_address(self->worker, &address, &length)) != LG_OK) {
        return LG_FAILED;
    }
    fwrite(&self->generation, sizeof self->generation, 1, out);
    fwrite(address, 1, length, out);
    ucp_worker_release_address(self->worker, address);
    return LG_OK;
}

static void ucx_note_fault(void *peer, ucp_ep_h endpoint, ucs_status_t status) {
    (void)endpoint;
    ((ucx_peer *)peer)->fault = status;
}

/*
 * Without a handler, a peer's failure aborts this process on InfiniBand. The mode of error handling stays the default,
 * as in MPI, since the other one rules out transports and protocols.
 */
static lg_status ucx_connect(lg_link *link, int peer, const void *address, size_t length) {
    (void)length;
    ucx_link *self = (ucx_link *)link;
    ucx_peer *other = &self->peers[peer];
    uint64_t generation;
    memcpy(&generation, address, sizeof generation);
    other->epoch = (self->generation + generation) << 32;
    ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER,
                              .address = (const void *)((const char *)address + sizeof generation),
                              .err_handler = {.cb = ucx_note_fault, .arg = other}};
    other->fault = UCS_OK;
    self->connected++;
    return ucx_check(link, "ucp_ep_create", ucp_ep_create(self->worker, &params, &other->endpoint));
}

/* The close's own status is ignored: all messages have arrived, and the peer may have closed its side first. */
static lg_status ucx_disconnect(lg_link *link, int peer) {
    ucx_link *self = (ucx_link *)link;
    void *request = ucp_ep_close_nbx(self->peers[peer].endpoint, &PLAIN);
    self->peers[peer].endpoint = NULL;
    self->connected--;
    self->closed++;
    if (UCS_PTR_IS_PTR(request)) {
        while (ucp_request_check_status(request) == UCS_INPROGRESS && !lg_is_abandoned(link)) {
            ucp_worker_progress(self->worker);
            sched_yield();
        }
        ucp_request_free(request);
    }
    return lg_is_abandoned(link) ? lg_abandoned(link) : LG_OK;
}

/* Over the other transports, such as cma, a peer copies to and from this process by itself, also after a recovery. */
static lg_status ucx_require_network(lg_link *link, ucp_ep_h endpoint) {
    char *lanes = NULL, name[32];
    size_t length;
    FILE *text = open_memstream(&lanes, &length);
    if (!text) {
        return lg_fail(link, "no memory for UCX's lanes");
    }
    ucp_ep_print_info(endpoint, text);
    fclose(text);
    lg_status status = lg_fail(link, "UCX does not tell how it reaches the peer");
    for (const char *lane = lanes; (lane = strstr(lane, " lane[")); lane++) {
        if (sscanf(lane, " lane[%*d]: %*d:%31[^/]", name) != 1) {
            continue;
        }
        if (strcmp(name, "tcp") && strncmp(name, "rc_", 3) && strncmp(name, "dc_", 3) && strncmp(name, "ud_", 3)) {
            status = lg_fail(link, "UCX cannot cut off a peer that it reaches over %s", name);
            break;
        }
        status = LG_OK;
    }
    free(lanes);
    return status;
}

/* An endpoint can be closed by force only in the other mode of error handling, so the whole worker goes. */
static lg_status ucx_recover(lg_link *link) {
    ucx_link *self = (ucx_link *)link;
    for (int peer = 0; peer < link->ranks; peer++) {
        if (self->peers[peer].endpoint && ucx_require_network(link, self->peers[peer].endpoint) != LG_OK) {
            return LG_FAILED;
        }
        self->peers[peer].endpoint = NULL;
    }
    self->connected = 0;
    self->generation++;
    return ucx_new_worker(self);
}

static lg_status ucx_map(lg_link *link, ucx_region *region, void *address, size_t length) {
    ucp_mem_map_params_t params = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
                                   .address = address,
                                   .length = length};
    region->address = (uintptr_t)address;
    return ucx_check(link, "ucp_mem_map", ucp_mem_map(((ucx_link *)link)->context, &params, &region->handle));
}

static void ucx_forget(lg_link *link, ucx_region *region) {
    if (region->key) {
        ucp_rkey_destroy(region->key);
    }
    if (region->handle) {
        ucp_mem_unmap(((ucx_link *)link)->context, region->handle);
    }
}

/* UCX knows stream-ordered memory from 1.14 on, and fabric memory from 1.18. */
static bool ucx_takes(lg_link *link, const lg_transfer *sample) {
    ucp_context_attr_t context = {.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES};
    unsigned major, minor, release;
    ucp_get_version(&major, &minor, &release);
    unsigned least = sample->memory == LG_FABRIC ? 18 : sample->memory == LG_ASYNC ? 14 : 0;
    ucs_memory_type_t type = sample->memory == LG_MANAGED ? UCS_MEMORY_TYPE_CUDA_MANAGED : UCS_MEMORY_TYPE_CUDA;
    return (major > 1 || minor >= least) && ucp_context_query(((ucx_link *)link)->context, &context) == UCS_OK &&
           (context.memory_types >> type & 1);
}

static bool ucx_is_write(const lg_transfer *transfer) {
    return transfer->direction == LG_WRITE || transfer->direction == LG_WRITE_TARGET;
}

static lg_status ucx_prepare(lg_link *link, lg_transfer *transfer) {
    ucx_transfer *self = (ucx_transfer *)transfer;
    ((ucx_link *)link)->writes += ucx_is_write(transfer);
    if (lg_on_gpu(transfer) && transfer->direction != LG_SEND && transfer->direction != LG_RECEIVE) {
        return lg_fail(link, "UCX's support of puts and gets on GPU memory is incomplete");
    }
    if (lg_is_target(transfer)) {
        return ucx_map(link, &self->data, transfer->address, lg_span(transfer)) == LG_OK
                   ? ucx_map(link, &self->signal, (void *)&self->arrivals, sizeof self->arrivals)
                   : LG_FAILED;
    }
    self->requests = calloc((size_t)transfer->count + 1, sizeof(void *));
    return self->requests ? LG_OK : lg_fail(link, "no memory for %d requests", transfer->count);
}

static void ucx_release(lg_link *link, lg_transfer *transfer) {
    ucx_transfer *self = (ucx_transfer *)transfer;
    ((ucx_link *)link)->writes -= ucx_is_write(transfer);
    ucx_forget(link, &self->data);
    ucx_forget(link, &self->signal);
    free(self->requests);
}

/* A region travels as its address, the length of its packed key, and that key. */
static lg_status ucx_pack(lg_link *link, const ucx_region *region, FILE *out) {
    void *packed;
    size_t length;
    ucs_status_t status = ucp_rkey_pack(((ucx_link *)link)->context, region->handle, &packed, &length);
    if (status == UCS_OK) {
        fwrite((uint64_t[]){region->address, length}, sizeof(uint64_t), 2, out);
        fwrite(packed, 1, length, out);
        ucp_rkey_buffer_release(packed);
    }
    return ucx_check(link, "ucp_rkey_pack", status);
}

static lg_status ucx_unpack(lg_link *link, int peer, ucx_region *region, const char **next) {
    uint64_t head[2];
    memcpy(head, *next, sizeof head);
    const char *packed = *next + sizeof head;
    *next = packed + head[1];
    region->address = head[0];
    return ucx_check(link, "ucp_ep_rkey_unpack",
                     ucp_ep_rkey_unpack(((ucx_link *)link)->peers[peer].endpoint, packed, &region->key));
}

static lg_status ucx_key(lg_link *link, lg_transfer *target, FILE *out) {
    ucx_transfer *self = (ucx_transfer *)target;
    return ucx_pack(link, &self->data, out) == LG_OK ? ucx_pack(link, &self->signal, out) : LG_FAILED;
}

static lg_status ucx_aim(lg_link *link, lg_transfer *transfer, const void *key, size_t length) {
    (void)length;
    ucx_transfer *self = (ucx_transfer *)transfer;
    const char *next = key;
    return ucx_unpack(link, transfer->peer, &self->data, &next) == LG_OK
               ? ucx_unpack(link, transfer->peer, &self->signal, &next)
               : LG_FAILED;
}

static const char *ucx_call(const lg_transfer *transfer) {
    static const char *const CALLS[] = {[LG_SEND] = "ucp_tag_send_nbx",
                                        [LG_RECEIVE] = "ucp_tag_recv_nbx",
                                        [LG_WRITE] = "ucp_put_nbx",
                                        [LG_READ] = "ucp_get_nbx"};
    return CALLS[transfer->direction];
}

static inline lg_status ucx_keep(lg_link *link, ucx_transfer *self, void *request) {
    if (UCS_PTR_IS_ERR(request)) {
        return ucx_check(link, ucx_call(&self->base), UCS_PTR_STATUS(request));
    }
    if (request) {
        self->requests[self->posted++] = request;
    }
    return LG_OK;
}

static lg_status ucx_post_one_sided(ucx_link *owner, ucx_transfer *self) {
    lg_link *link = &owner->base;
    lg_transfer *transfer = &self->base;
    ucp_ep_h endpoint = owner->peers[transfer->peer].endpoint;
    self->posts++;
    for (int i = 0; i < transfer->count && !lg_is_target(transfer); i++) {
        char *message = lg_message(transfer, i);
        uint64_t remote = self->data.address + (uint64_t)(message - transfer->address);
        void *request = transfer->direction == LG_WRITE
                            ? ucp_put_nbx(endpoint, message, transfer->size, remote, self->data.key, &PLAIN)
                            : ucp_get_nbx(endpoint, message, transfer->size, remote, self->data.key, &PLAIN);
        if (ucx_keep(link, self, request) != LG_OK) {
            return LG_FAILED;
        }
    }
    if (transfer->direction != LG_WRITE) {
        return LG_OK;
    }
    if (ucx_check(link, "ucp_worker_fence", ucp_worker_fence(owner->worker)) != LG_OK) {
        return LG_FAILED;
    }
    return ucx_keep(
        link, self,
        ucp_put_nbx(endpoint, &self->posts, sizeof self->posts, self->signal.address, self->signal.key, &PLAIN));
}

static lg_status ucx_post(lg_link *link, lg_transfer *transfer) {
    ucx_link *owner = (ucx_link *)link;
    ucx_transfer *self = (ucx_transfer *)transfer;
    self->posted = self->completed = 0;
    if (transfer->direction != LG_SEND && transfer->direction != LG_RECEIVE) {
        return ucx_post_one_sided(owner, self);
    }
    /* Copies, which the compiler need not load again after each call. */
    const lg_transfer own = *transfer;
    ucp_ep_h endpoint = owner->peers[own.peer].endpoint;
    ucp_tag_t tag = owner->peers[own.peer].epoch | (ucp_tag_t)(own.direction == LG_SEND ? link->rank : own.peer);
    for (int i = 0; i < own.count; i++) {
        void *message = lg_message(&own, i);
        void *request = own.direction == LG_SEND
                            ? ucp_tag_send_nbx(endpoint, message, own.size, tag, &PLAIN)
                            : ucp_tag_recv_nbx(owner->worker, message, own.size, tag, ~(ucp_tag_t)0, &PLAIN);
        if (ucx_keep(link, self, request) != LG_OK) {
            return LG_FAILED;
        }
    }
    return LG_OK;
}

/* A receive and a write's target belong to no endpoint, so UCX lets them wait for a peer that has failed. */
static inline lg_status ucx_pending(lg_link *link, int peer) {
    if (lg_is_abandoned(link)) {
        return lg_abandoned(link);
    }
    ucs_status_t fault = ((ucx_link *)link)->peers[peer].fault;
    return fault == UCS_OK ? LG_PENDING
                           : lg_fail(link, "UCX lost its connection to the peer: %s", ucs_status_string(fault));
}

static inline lg_status ucx_finish(lg_link *link, const lg_transfer *transfer, void *request) {
    ucp_worker_h worker = ((ucx_link *)link)->worker;
    const ucs_status_t *fault = &((ucx_link *)link)->peers[transfer->peer].fault;
    ucs_status_t status;
    while ((status = ucp_request_check_status(request)) == UCS_INPROGRESS) {
        if (*fault != UCS_OK || lg_is_abandoned(link)) {
            return ucx_pending(link, transfer->peer);
        }
        ucp_worker_progress(worker);
    }
    return status == UCS_OK ? LG_OK : ucx_check(link, ucx_call(transfer), status);
}

static lg_status ucx_test(lg_link *link, lg_transfer *transfer) {
    ucx_transfer *self = (ucx_transfer *)transfer;
    if (transfer->direction == LG_WRITE_TARGET) {
        ucp_worker_progress(((ucx_link *)link)->worker);
        return atomic_load_explicit(&self->arrivals, memory_order_acquire) >= self->posts
                   ? LG_OK
                   : ucx_pending(link, transfer->peer);
    }
    if (self->completed < self->posted) {
        ucp_worker_progress(((ucx_link *)link)->worker);
    }
    for (; self->completed < self->posted; self->completed++) {
        void *request = self->requests[self->completed];
        ucs_status_t status = ucp_request_check_status(request);
        if (status != UCS_OK) {
            return status == UCS_INPROGRESS ? ucx_pending(link, transfer->peer)
                                            : ucx_check(link, ucx_call(transfer), status);
        }
        ucp_request_free(request);
    }
    return LG_OK;
}

/* The same in one loop, so that little lies between a message's arrival and the next step. */
static lg_status ucx_wait(lg_link *link, lg_transfer *transfer) {
    ucx_transfer *self = (ucx_transfer *)transfer;
    for (void **next = self->requests + self->completed, **end = self->requests + self->posted; next < end; next++) {
        if (ucx_finish(link, transfer, *next) != LG_OK) {
            return LG_FAILED;
        }
        ucp_request_free(*next);
    }
    self->completed = self->posted;
    lg_status status = LG_OK;
    while (transfer->direction == LG_WRITE_TARGET && (status = ucx_test(link, transfer)) == LG_PENDING) {
    }
    return status;
}

/* The receive's request is freed only once the reply is on its way. */
static lg_status ucx_answer(lg_link *link, lg_transfer *arrival, lg_transfer *reply) {
    ucx_transfer *in = (ucx_transfer *)arrival, *out = (ucx_transfer *)reply;
    if (in->completed == in->posted) {
        return ucx_post(link, reply);
    }
    ucp_ep_h endpoint = ((ucx_link *)link)->peers[reply->peer].endpoint;
    ucp_tag_t tag = ((ucx_link *)link)->peers[reply->peer].epoch | (ucp_tag_t)link->rank;
    void *received = in->requests[0];
    in->completed = 1;
    out->posted = out->completed = 0;
    if (ucx_finish(link, arrival, received) != LG_OK) {
        return LG_FAILED;
    }
    void *sent = ucp_tag_send_nbx(endpoint, reply->address, reply->size, tag, &PLAIN);
    ucp_request_free(received);
    return ucx_keep(link, out, sent);
}

static void ucx_progress(lg_link *link) {
    while (ucp_worker_progress(((ucx_link *)link)->worker)) {
    }
}

/* UCX's settings follow while there are writes, since they decide what a fence costs. */
static void ucx_describe(lg_link *link, int peer, FILE *out) {
    ucx_link *self = (ucx_link *)link;
    fprintf(out, "UCX %s\n", ucp_get_version_string());
    ucp_ep_print_info(self->peers[peer].endpoint, out);
    if (self->writes > 0) {
        fputs(self->config, out);
    }
}

LG_EXPORT const lg_adapter linkgauge_adapter = {
    .link_size = sizeof(ucx_link),
    .transfer_size = sizeof(ucx_transfer),
    .open = ucx_open,
    .close = ucx_close,
    .address = ucx_address,
    .connect = ucx_connect,
    .disconnect = ucx_disconnect,
    .recover = ucx_recover,
    .takes = ucx_takes,
    .prepare = ucx_prepare,
    .release = ucx_release,
    .key = ucx_key,
    .aim = ucx_aim,
    .post = ucx_post,
    .test = ucx_test,
    .wait = ucx_wait,
    .answer = ucx_answer,
    .progress = ucx_progress,
    .describe = ucx_describe,
    .thresholds = ucx_describe, /* Thresholds.java reads UCX's own words */
};
