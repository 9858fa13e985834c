/*
 * Stands in for the libfabric providers whose adapters we lack. It makes the offers that their sources make, ends the
 * process at a call that they would reject, and lets libfabric's tcp provider carry the data over loopback.
 *
 * Link with --wrap for fi_version, fi_getinfo and fi_fabric. DOUBLE_HOST names a host of OFFERS, and DOUBLE_VERSION
 * the version of libfabric on it. What a real provider would decide in silence is printed.
 */
#define _GNU_SOURCE
#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition)                                                                                             \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "the provider rejects this, at line %d: %s\n", __LINE__, #condition);                      \
            _exit(1);                                                                                                  \
        }                                                                                                              \
    } while (0)

#define BASIC (FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY)
#define COMM (FI_LOCAL_COMM | FI_REMOTE_COMM)
#define SALT 0x5a5a000000000000

typedef struct {
    const char *name;
    int mr_mode;
    size_t inject_size;
    size_t max_msg_size;
    size_t depth;
    size_t cq_data_size;
    int tag_bits;
} provider;

/* After cxip_info.c, efa_prov_info.c and fi_opx_ep.c. The others serve only to test the choice between them. */
static const provider CXI = {"cxi", FI_MR_PROV_KEY | FI_MR_ALLOCATED | FI_MR_ENDPOINT, 192, UINT32_MAX, 1024, 8, 48};
static const provider EFA = {"efa", BASIC, 4096, UINT64_MAX, 4096, 4, 64};
static const provider OPX = {"opx", 0, 16, UINT64_MAX, SIZE_MAX, 4, 64};
static const provider PSM3 = {"psm3", 0, 64, UINT32_MAX, 1024, 4, 64};
static const provider RXM = {"verbs;ofi_rxm", BASIC, 192, 1 << 30, 1024, 4, 63};

/* In libfabric's order. */
static const struct {
    const char *host;
    const provider *by;
    const char *domain;
    char *vendor;
} OFFERS[] = {
    {"slingshot", &CXI, "cxi0", "0x17db"},    {"slingshot", &CXI, "cxi1", "0x17db"},
    {"aws", &EFA, "rdmap0s6-rdm", "0x1d0f"},  {"omni-path", &OPX, "ib0", NULL},
    {"omni-path", &OPX, "ib1", NULL},         {"nvidia", &PSM3, "mlx5_0", "0x15b3"},
    {"nvidia", &RXM, "mlx5_0", "0x02c9"},     {"nvidia-without-ip", &PSM3, "mlx5_0", "0x15b3"},
    {"intel", &PSM3, "autoselect_one", NULL}, {"intel", &PSM3, "irdma0", "0x8086"},
    {"intel", &RXM, "irdma0", "0x8086"},
};

enum { OFFER_COUNT = sizeof OFFERS / sizeof *OFFERS };

typedef struct {
    struct fid_mr outer;
    struct fid_mr *inner;
    char *start;
    size_t length;
    uint64_t access;
    uint64_t requested_key;
    bool bound;
    bool enabled;
} region;

/* A process has one object of each kind. These are tcp's, with their own tables. */
static struct {
    struct fi_info *info;
    struct fid_domain *domain;
    struct fid_ep *endpoint;
    struct fi_ops_fabric *of_fabric;
    struct fi_ops_domain *of_domain;
    struct fi_ops_mr *of_regions;
    struct fi_ops_av *of_vector;
    struct fi_ops_cq *of_queue;
    struct fi_ops_tagged *tagged;
    struct fi_ops_rma *rma;
} tcp;

static const provider *chosen;
static uint64_t caps;
static int mr_mode;
static bool with_data, removed;
static size_t pending, undelivered;

int __real_fi_getinfo(uint32_t, const char *, const char *, uint64_t, const struct fi_info *, struct fi_info **);
int __real_fi_fabric(struct fi_fabric_attr *, struct fid_fabric **, void *);

uint32_t __wrap_fi_version(void) {
    unsigned major, minor;
    REQUIRE(sscanf(getenv("DOUBLE_VERSION"), "%u.%u", &major, &minor) == 2);
    return FI_VERSION(major, minor);
}

/* Registration */

static uint64_t inner_key(const region *self) {
    return mr_mode & FI_MR_PROV_KEY ? (uintptr_t)self->start : self->requested_key;
}

static int enable_region(region *self) {
    self->enabled = true;
    self->outer.key = inner_key(self) ^ (mr_mode & FI_MR_PROV_KEY ? SALT : 0);
    return self->access & (FI_REMOTE_READ | FI_REMOTE_WRITE)
               ? tcp.of_regions->reg(&tcp.domain->fid, self->start, self->length, self->access, 0, inner_key(self), 0,
                                     &self->inner, NULL)
               : 0;
}

static int close_region(struct fid *fid) {
    region *self = (region *)fid;
    int code = self->inner ? fi_close(&self->inner->fid) : 0;
    free(self);
    return code;
}

static int bind_region(struct fid *fid, struct fid *to, uint64_t flags) {
    REQUIRE(mr_mode & FI_MR_ENDPOINT && to == &tcp.endpoint->fid && flags == 0);
    ((region *)fid)->bound = true;
    return 0;
}

static int control_region(struct fid *fid, int command, void *) {
    REQUIRE(command == FI_ENABLE && ((region *)fid)->bound);
    return enable_region((region *)fid);
}

static int register_region(struct fid *, const struct fi_mr_attr *asked, uint64_t flags, struct fid_mr **out) {
    static struct fi_ops table = {.close = close_region, .bind = bind_region, .control = control_region};
    REQUIRE(asked->iov_count == 1 && asked->mr_iov->iov_len > 0 && asked->offset == 0 && flags == 0);
    region *self = malloc(sizeof *self);
    *self = (region){.outer = {.fid.ops = &table, .mem_desc = self, .key = FI_KEY_NOTAVAIL},
                     .start = asked->mr_iov->iov_base,
                     .length = asked->mr_iov->iov_len,
                     .access = asked->access,
                     .requested_key = asked->requested_key};
    *out = &self->outer;
    return mr_mode & FI_MR_ENDPOINT ? 0 : enable_region(self);
}

static void check_buffer(const void *buffer, size_t length, const region *descriptor, uint64_t access) {
    const char *start = buffer;
    REQUIRE(length <= chosen->max_msg_size);
    REQUIRE(descriptor || length == 0 || !(mr_mode & FI_MR_LOCAL));
    REQUIRE(!descriptor || (descriptor->enabled && descriptor->access & access && start >= descriptor->start &&
                            start + length <= descriptor->start + descriptor->length));
}

/* A key of the provider's is made from the region's start, so that an address can be turned into tcp's offset. */
static struct fi_rma_iov inner_target(uint64_t address, size_t length, uint64_t key) {
    REQUIRE(caps & FI_RMA && key != FI_KEY_NOTAVAIL);
    key ^= mr_mode & FI_MR_PROV_KEY ? SALT : 0;
    return (struct fi_rma_iov){mr_mode & FI_MR_VIRT_ADDR ? address - key : address, length, key};
}

/* Transfers */

static ssize_t count(ssize_t code, const void *context) {
    REQUIRE(context);
    pending += code == 0;
    return code;
}

/* None of them orders a message after a write, so it could announce data that is not there. */
static fi_addr_t check_order(fi_addr_t peer) {
    REQUIRE(undelivered == 0);
    return peer;
}

static uint64_t check_tag(uint64_t tag) {
    REQUIRE(chosen->tag_bits == 64 || tag >> chosen->tag_bits == 0);
    return tag;
}

static ssize_t send_tagged(struct fid_ep *ep, const void *buffer, size_t length, void *descriptor, fi_addr_t peer,
                           uint64_t tag, void *context) {
    check_buffer(buffer, length, descriptor, FI_SEND);
    return count(tcp.tagged->send(ep, buffer, length, NULL, check_order(peer), check_tag(tag), context), context);
}

static ssize_t inject_tagged(struct fid_ep *ep, const void *buffer, size_t length, fi_addr_t peer, uint64_t tag) {
    REQUIRE(length <= chosen->inject_size);
    return tcp.tagged->inject(ep, buffer, length, check_order(peer), check_tag(tag));
}

static ssize_t receive_tagged(struct fid_ep *ep, void *buffer, size_t length, void *descriptor, fi_addr_t peer,
                              uint64_t tag, uint64_t ignore, void *context) {
    check_buffer(buffer, length, descriptor, FI_RECV);
    return count(tcp.tagged->recv(ep, buffer, length, NULL, peer, check_tag(tag), ignore, context), context);
}

static ssize_t read_remote(struct fid_ep *ep, void *buffer, size_t length, void *descriptor, fi_addr_t peer,
                           uint64_t address, uint64_t key, void *context) {
    check_buffer(buffer, length, descriptor, FI_READ);
    struct fi_rma_iov from = inner_target(address, length, key);
    return count(tcp.rma->read(ep, buffer, length, NULL, peer, from.addr, from.key, context), context);
}

/* Only FI_DELIVERY_COMPLETE tells that the data is in place. */
static ssize_t write_plain(struct fid_ep *ep, const struct fi_msg_rma *write, uint64_t flags) {
    REQUIRE(write->iov_count == 1 && write->rma_iov_count == 1 && flags == (FI_COMPLETION | FI_DELIVERY_COMPLETE));
    check_buffer(write->msg_iov->iov_base, write->msg_iov->iov_len, write->desc ? *write->desc : NULL, FI_WRITE);
    struct fi_rma_iov to = inner_target(write->rma_iov->addr, write->rma_iov->len, write->rma_iov->key);
    struct fi_msg_rma inner = {write->msg_iov, NULL, 1, write->addr, &to, 1, write->context, 0};
    ssize_t code = count(tcp.rma->writemsg(ep, &inner, flags), write->context);
    undelivered += code == 0;
    return code;
}

static bool writes_carry(uint64_t data) {
    REQUIRE(chosen->cq_data_size == 8 || data <= UINT32_MAX);
    const char *enabled = getenv("FI_CXI_ENABLE_WRITEDATA");
    return chosen == &CXI ? __wrap_fi_version() >= FI_VERSION(2, 5) && enabled && strcmp(enabled, "1") == 0
                          : chosen != &OPX || __wrap_fi_version() >= FI_VERSION(2, 1);
}

static ssize_t write_data(struct fid_ep *ep, const void *buffer, size_t length, void *descriptor, uint64_t data,
                          fi_addr_t peer, uint64_t address, uint64_t key, void *context) {
    check_buffer(buffer, length, descriptor, FI_WRITE);
    struct fi_rma_iov to = inner_target(address, length, key);
    return writes_carry(data)
               ? count(tcp.rma->writedata(ep, buffer, length, NULL, data, peer, to.addr, to.key, context), context)
               : -FI_ENOSYS;
}

static ssize_t inject_data(struct fid_ep *ep, const void *buffer, size_t length, uint64_t data, fi_addr_t peer,
                           uint64_t address, uint64_t key) {
    REQUIRE(length <= chosen->inject_size);
    struct fi_rma_iov to = inner_target(address, length, key);
    return writes_carry(data) ? tcp.rma->injectdata(ep, buffer, length, data, peer, to.addr, to.key) : -FI_ENOSYS;
}

static ssize_t read_queue(struct fid_cq *queue, void *entries, size_t most) {
    ssize_t read = tcp.of_queue->read(queue, entries, most);
    for (ssize_t i = 0; i < read; i++) {
        struct fi_cq_data_entry *entry = with_data ? (struct fi_cq_data_entry *)entries + i : NULL;
        pending -= !entry || !(entry->flags & FI_REMOTE_WRITE);
        undelivered -= undelivered > 0 && entry->flags & FI_WRITE;
        if (entry && chosen == &OPX && entry->flags & FI_WRITE) {
            entry->flags |= FI_REMOTE_CQ_DATA;
        }
    }
    return read;
}

/* Addresses. All peers are on this host, for which opx needs FI_LOCAL_COMM, and efa passes calls on to shm. */

static int insert_peer(struct fid_av *vector, const void *address, size_t number, fi_addr_t *out, uint64_t flags,
                       void *context) {
    REQUIRE(chosen != &OPX || (caps & COMM) != FI_REMOTE_COMM);
    REQUIRE(chosen != &EFA || !removed);
    return tcp.of_vector->insert(vector, address, number, out, flags, context);
}

static int remove_peer(struct fid_av *vector, fi_addr_t *peers, size_t number, uint64_t flags) {
    REQUIRE(pending == 0);
    removed = true;
    puts("double: a peer is removed");
    return tcp.of_vector->remove(vector, peers, number, flags);
}

/* Opening */

static int open_vector(struct fid_domain *domain, struct fi_av_attr *asked, struct fid_av **out, void *context) {
    static struct fi_ops_av table = {.insert = insert_peer, .remove = remove_peer};
    REQUIRE(tcp.of_domain->av_open(domain, asked, out, context) == 0);
    tcp.of_vector = (*out)->ops;
    (*out)->ops = &table;
    return 0;
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *asked, struct fid_cq **out, void *context) {
    static struct fi_ops_cq table;
    REQUIRE(tcp.of_domain->cq_open(domain, &(struct fi_cq_attr){.format = asked->format}, out, context) == 0);
    with_data = asked->format == FI_CQ_FORMAT_DATA;
    table = *(tcp.of_queue = (*out)->ops);
    table.read = read_queue;
    (*out)->ops = &table;
    return 0;
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *offer, struct fid_ep **out, void *context) {
    static struct fi_ops_tagged tagged = {.recv = receive_tagged, .send = send_tagged, .inject = inject_tagged};
    static struct fi_ops_rma rma = {.read = read_remote, .writemsg = write_plain, .writedata = write_data};
    rma.injectdata = chosen == &OPX ? NULL : inject_data;
    if (chosen == &EFA) {
        printf("double: device RDMA is %s\n", offer->fabric_attr->api_version >= FI_VERSION(1, 18) ? "on" : "off");
    }
    if (chosen == &OPX) {
        printf("double: the adapter is %s\n", getenv("FI_OPX_HFI_SELECT") ?: "the nearest");
    }
    if (offer->tx_attr->tclass == FI_TC_LOW_LATENCY) {
        printf("double: low latency, %s GPU memory\n", offer->caps & FI_HMEM ? "with" : "without");
    }
    REQUIRE(tcp.of_domain->endpoint(domain, tcp.info, out, context) == 0);
    tcp.endpoint = *out;
    tcp.tagged = (*out)->tagged;
    tcp.rma = (*out)->rma;
    (*out)->tagged = &tagged;
    (*out)->rma = &rma;
    return 0;
}

static void on_signal(int) {
    _exit(1);
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *offer, struct fid_domain **out, void *context) {
    static struct fi_ops_domain table = {.av_open = open_vector, .cq_open = open_queue, .endpoint = open_endpoint};
    static struct fi_ops_mr regions = {.regattr = register_region};
    struct sigaction now;
    sigaction(SIGSEGV, NULL, &now);
    REQUIRE(now.sa_handler != on_signal);
    if (chosen == &CXI && !getenv("SLINGSHOT_VNIS")) {
        return -FI_ENOSYS;
    }
    caps = offer->caps;
    mr_mode = offer->domain_attr->mr_mode;
    REQUIRE(tcp.of_fabric->domain(fabric, tcp.info, out, context) == 0);
    tcp.domain = *out;
    tcp.of_domain = (*out)->ops;
    tcp.of_regions = (*out)->mr;
    (*out)->ops = &table;
    (*out)->mr = &regions;
    return 0;
}

int __wrap_fi_fabric(struct fi_fabric_attr *asked, struct fid_fabric **out, void *context) {
    static struct fi_ops_fabric table = {.domain = open_domain};
    for (size_t i = 0; i < OFFER_COUNT; i++) {
        chosen = strcmp(OFFERS[i].by->name, asked->prov_name) == 0 ? OFFERS[i].by : chosen;
    }
    if (chosen == &OPX) {
        signal(SIGSEGV, on_signal);
    }
    REQUIRE(__real_fi_fabric(tcp.info->fabric_attr, out, context) == 0);
    tcp.of_fabric = (*out)->ops;
    (*out)->ops = &table;
    return 0;
}

/* Offers */

static int keep(struct fid *) {
    return 0;
}

static void rename_to(char **name, const char *other) {
    free(*name);
    *name = strdup(other);
}

static void find_tcp(void) {
    struct fi_info *hints = fi_allocinfo();
    hints->caps = FI_TAGGED | FI_RMA;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    rename_to(&hints->fabric_attr->prov_name, "tcp");
    rename_to(&hints->domain_attr->name, "lo");
    REQUIRE(__real_fi_getinfo(FI_VERSION(1, 9), NULL, NULL, 0, hints, &tcp.info) == 0);
    fi_freeinfo(hints);
}

static bool suits(const provider *by, const struct fi_info *hints) {
    int honoured = hints->domain_attr->mr_mode;
    const char *asked = hints->fabric_attr->prov_name;
    return (!asked || strcmp(asked, by->name) == 0) && hints->ep_attr->type == FI_EP_RDM &&
           !(hints->caps & ~(FI_TAGGED | FI_RMA | COMM | FI_HMEM)) && (honoured & by->mr_mode) == by->mr_mode &&
           (!(hints->caps & FI_HMEM) || by == &CXI || honoured & FI_MR_HMEM) &&
           (by != &OPX || hints->mode & FI_CONTEXT2) &&
           (by == &OPX || !(hints->tx_attr->msg_order & (FI_ORDER_SAW | FI_ORDER_WAS | FI_ORDER_RAW)));
}

static struct fi_info *make_offer(size_t index, uint32_t version, const struct fi_info *hints) {
    static struct fi_ops kept = {.close = keep};
    static struct fi_device_attr devices[OFFER_COUNT];
    static struct fid_nic adapters[OFFER_COUNT];
    const provider *by = OFFERS[index].by;
    struct fi_info *offer = fi_allocinfo();
    offer->caps = hints->caps | (by == &OPX ? 0 : COMM);
    offer->fabric_attr->api_version = version;
    rename_to(&offer->fabric_attr->prov_name, by->name);
    rename_to(&offer->domain_attr->name, OFFERS[index].domain);
    offer->domain_attr->mr_mode = by->mr_mode | (by == &EFA ? hints->domain_attr->mr_mode & FI_MR_LOCAL : 0);
    offer->domain_attr->cq_data_size = by->cq_data_size;
    offer->ep_attr->max_msg_size = by->max_msg_size;
    offer->tx_attr->inject_size = by->inject_size;
    offer->tx_attr->size = offer->rx_attr->size = by->depth;
    if (OFFERS[index].vendor) {
        devices[index].vendor_id = OFFERS[index].vendor;
        adapters[index] = (struct fid_nic){.fid.ops = &kept, .device_attr = &devices[index]};
        offer->nic = &adapters[index];
    }
    return offer;
}

int __wrap_fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
                      const struct fi_info *hints, struct fi_info **out) {
    REQUIRE(!node && !service && flags == 0);
    if (version > __wrap_fi_version()) {
        return -FI_ENOSYS;
    }
    if (!tcp.info) {
        find_tcp();
    }
    struct fi_info **next = out;
    *out = NULL;
    for (size_t i = 0; i < OFFER_COUNT; i++) {
        if (strcmp(OFFERS[i].host, getenv("DOUBLE_HOST")) == 0 && suits(OFFERS[i].by, hints)) {
            *next = make_offer(i, version, hints);
            next = &(*next)->next;
        }
    }
    return *out ? 0 : -FI_ENODATA;
}
