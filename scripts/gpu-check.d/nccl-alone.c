/* Runs the nccl adapter on a single rank, which is all that NCCL allows on one GPU: each transfer must be a copy. */
#define _GNU_SOURCE
#include "adapter.h"
#include "context.h"

#include <unistd.h>

/* A transfer does its operation at each of some places in turn. */
enum { PLACES = 3, FLOATS = PLACES * 262147, BYTES = FLOATS * sizeof(float), PATIENCE_S = 25 };

extern const lg_adapter linkgauge_adapter;
static const lg_adapter *const adapter = &linkgauge_adapter;
static lg_link *own;
static float sent[FLOATS], received[FLOATS];

static lg_status require(lg_status status) {
    if (status == LG_FAILED) {
        fprintf(stderr, "%s\n", own->error);
        exit(1);
    }
    return status;
}

static lg_transfer *post(lg_direction direction, CUdeviceptr address, CUdeviceptr result) {
    lg_transfer *transfer = calloc(1, adapter->transfer_size);
    *transfer = (lg_transfer){.direction = direction,
                              .address = (char *)address,
                              .size = BYTES / PLACES,
                              .stride = BYTES / PLACES,
                              .count = PLACES,
                              .result = (char *)result,
                              .memory = LG_DEVICE};
    require(adapter->prepare(own, transfer));
    require(adapter->post(own, transfer));
    return transfer;
}

static void finish(lg_transfer *transfer) {
    while (transfer && require(adapter->test(own, transfer)) == LG_PENDING) {
    }
    if (transfer) {
        adapter->release(own, transfer);
        free(transfer);
    }
}

static void copy(CUdeviceptr to, CUdeviceptr from) {
    CHECK(cuMemcpyAsync(to, from, BYTES, NULL));
    CHECK(cuStreamSynchronize(NULL));
}

int main(void) {
    alarm(PATIENCE_S);
    enter_first_gpu();
    own = calloc(1, adapter->link_size);
    *own = (lg_link){.ranks = 1, .options = (char *[]){NULL}};
    require(adapter->open(own));
    char *address;
    size_t length;
    FILE *note = open_memstream(&address, &length);
    require(adapter->address(own, 0, note));
    fclose(note);
    require(adapter->connect(own, 0, address, length));
    CUdeviceptr input, output;
    CHECK(cuMemAlloc(&input, BYTES));
    CHECK(cuMemAlloc(&output, BYTES));
    const lg_direction directions[] = {LG_SEND,           LG_ALL_REDUCE, LG_ALL_GATHER,
                                       LG_REDUCE_SCATTER, LG_BROADCAST,  LG_REDUCE};
    for (size_t round = 0; round < sizeof directions / sizeof *directions; round++) {
        for (size_t i = 0; i < FLOATS; i++) {
            sent[i] = (float)(i + round + 1);
        }
        copy(input, (CUdeviceptr)sent);
        lg_transfer *receive = directions[round] == LG_SEND ? post(LG_RECEIVE, output, 0) : NULL;
        finish(post(directions[round], input, output));
        finish(receive);
        if (directions[round] != LG_SEND) {
            finish(post(directions[round], output, output));
        }
        copy((CUdeviceptr)received, output);
        if (memcmp(sent, received, BYTES) != 0) {
            fprintf(stderr, "wrong data in direction %d\n", directions[round]);
            return 1;
        }
    }
    adapter->describe(own, 0, stdout);
    puts("a send to itself, and five collectives out of place and in place");
    require(adapter->close(own));
    return 0;
}
