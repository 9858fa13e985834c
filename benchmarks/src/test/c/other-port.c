/*
 * Makes a soft-RoCE port answer as other ports do, and prints what their hardware would be told. Link with --wrap for
 * the functions below.
 *
 * PORT_INLINE is the most that it sends inline. It refuses more as bnxt_re does, which leaves errno as it was.
 * PORT_KEYS is its table of partition keys, as 7fff,8005. Of several tables between slashes, the ranks get one each, in
 * order.
 */
#define _GNU_SOURCE
#include <endian.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_KEYS = 8 };

extern int exercise_rank;

static uint16_t keys[MOST_KEYS];
static int (*real_query_port)(struct ibv_context *, uint8_t, struct ibv_port_attr *, size_t);

struct ibv_context *__real_ibv_open_device(struct ibv_device *);
int __real_ibv_query_pkey(struct ibv_context *, uint8_t, int, __be16 *);
struct ibv_cq *__real_ibv_create_cq(struct ibv_context *, int, void *, struct ibv_comp_channel *, int);
struct ibv_qp *__real_ibv_create_qp(struct ibv_pd *, struct ibv_qp_init_attr *);
int __real_ibv_modify_qp(struct ibv_qp *, struct ibv_qp_attr *, int);
struct ibv_mr *__real_ibv_reg_mr_iova2(struct ibv_pd *, void *, size_t, uint64_t, unsigned);

static int query_port(struct ibv_context *context, uint8_t number, struct ibv_port_attr *port, size_t size) {
    int code = real_query_port(context, number, port, size);
    port->pkey_tbl_len = MOST_KEYS;
    return code;
}

struct ibv_context *__wrap_ibv_open_device(struct ibv_device *device) {
    struct ibv_context *context = __real_ibv_open_device(device);
    char *table = getenv("PORT_KEYS");
    if (!context || !table) {
        return context;
    }
    for (int turn = exercise_rank; turn > 0 && strchr(table, '/'); turn--) {
        table = strchr(table, '/') + 1;
    }
    int index = 0;
    do {
        keys[index++] = (uint16_t)strtol(table, &table, 16);
    } while (*table++ == ',');
    real_query_port = verbs_get_ctx(context)->query_port;
    verbs_get_ctx(context)->query_port = query_port;
    return context;
}

int __wrap_ibv_query_pkey(struct ibv_context *context, uint8_t port, int index, __be16 *key) {
    *key = htobe16(keys[index]);
    return real_query_port ? 0 : __real_ibv_query_pkey(context, port, index, key);
}

/* A call that succeeds may leave any error number behind. */
struct ibv_cq *__wrap_ibv_create_cq(struct ibv_context *context, int size, void *own, struct ibv_comp_channel *channel,
                                    int vector) {
    struct ibv_cq *queue = __real_ibv_create_cq(context, size, own, channel, vector);
    errno = queue ? ENOENT : errno;
    return queue;
}

struct ibv_qp *__wrap_ibv_create_qp(struct ibv_pd *domain, struct ibv_qp_init_attr *asked) {
    const char *most = getenv("PORT_INLINE");
    return most && (int)asked->cap.max_inline_data > atoi(most) ? NULL : __real_ibv_create_qp(domain, asked);
}

int __wrap_ibv_modify_qp(struct ibv_qp *pair, struct ibv_qp_attr *asked, int mask) {
    struct ibv_qp_attr state = *asked;
    if (real_query_port && mask & IBV_QP_PKEY_INDEX) {
        printf("port: packets have the key %04x\n", keys[state.pkey_index]);
        state.pkey_index = 0;
    }
    return __real_ibv_modify_qp(pair, &state, mask);
}

struct ibv_mr *__wrap_ibv_reg_mr_iova2(struct ibv_pd *domain, void *start, size_t length, uint64_t address,
                                       unsigned access) {
    printf("port: a region has %s ordering\n", access & IBV_ACCESS_RELAXED_ORDERING ? "relaxed" : "strict");
    return __real_ibv_reg_mr_iova2(domain, start, length, address, access);
}
