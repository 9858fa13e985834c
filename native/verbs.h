/* The link of the verbs adapter, which verbs_link.c sets up and verbs.c sends on. */
#ifndef LINKGAUGE_VERBS_H
#define LINKGAUGE_VERBS_H

#include "pieces.h"

#include <errno.h>
#include <infiniband/verbs.h>

typedef struct {
    union ibv_gid gid;
    uint32_t lid;
    uint32_t queue_pair;
    uint32_t first_packet;
    uint32_t mtu;
    uint32_t longest;
    uint32_t reads;
    uint32_t partition_key;
    uint32_t first_key; /* that at index 0, unless a partition was asked for */
} rc_address;

typedef struct {
    lg_backlog backlog;
    size_t room;
} rc_queue;

typedef struct rc_connection {
    struct ibv_cq *completions;
    struct ibv_qp *pair;
    rc_address own; /* with the limits of both ends, once it is connected */
    rc_queue sends;
    rc_queue receives;
    struct rc_connection *next;
} rc_connection;

typedef struct {
    lg_link base;
    struct ibv_context *context;
    struct ibv_pd *domain;
    struct ibv_device_attr device;
    struct ibv_port_attr port;
    uint8_t port_number;
    uint8_t gid_index;
    uint16_t partition_index;
    uint32_t inline_bytes;
    bool routed;
    rc_address own;
    rc_connection **peers;
    rc_connection *connections;
} rc_link;

__attribute__((cold)) lg_status rc_fail(lg_link *link, const char *what, int code);
lg_status rc_open(lg_link *link);
lg_status rc_close(lg_link *link);
lg_status rc_write_address(lg_link *link, int peer, FILE *out);
lg_status rc_connect(lg_link *link, int peer, const void *address, size_t length);
lg_status rc_disconnect(lg_link *link, int peer);
lg_status rc_recover(lg_link *link);
void rc_describe(lg_link *link, int peer, FILE *out);
void rc_thresholds(lg_link *link, int peer, FILE *out);

#endif
