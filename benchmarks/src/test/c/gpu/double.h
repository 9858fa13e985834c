/*
 * Stand-ins for libcuda.so.1, libnccl.so.2 and libnvidia-ml.so.1, compiled against the real headers. They are stricter
 * than the real ones: the host faults if it touches GPU memory, nothing in a stream happens before it is waited for,
 * and what CUDA leaves undefined is reported on standard error as "misuse". Their times mean nothing.
 *
 *   DOUBLE_GPUS=N          GPUs of the host, 4 by default. CUDA_VISIBLE_DEVICES applies.
 *   DOUBLE_BYTES=N         memory of each
 *   DOUBLE_FABRIC=none     no fabric handles; with "closed", no IMEX channel; with "split", a clique for each GPU; with
 *                          "apart", a bad health mask, and handles that no peer can import; with "gpu-only", no
 *                          handles of the host's memory
 *   DOUBLE_MIG=1           each GPU is an instance, with a UUID of its own
 *   DOUBLE_BUSY=N          another process runs on this GPU
 *   DOUBLE_NVLINK=FILE     where all processes count what they copy into other GPUs; without it NVML has no counters
 *   DOUBLE_LATE=N          the end of an NCCL message above N bytes lands only in the receiver's next call of NCCL
 *   DOUBLE_HANG=N          an NCCL message above N bytes never leaves
 *   DOUBLE_START=N         NCCL takes N seconds to start
 *   DOUBLE_CALLS=1         report NCCL's traffic classes, and its collectives, groups, events and waits
 *   DOUBLE_DROP=N          copies of exactly N bytes are lost
 *   DOUBLE_TRACE=1         report the context's beginning and end, with MPI's state then
 *   DOUBLE_PEER_MEMORY=1   the kernel, and so a software RDMA device, can reach GPU memory; and so can the host
 */
#ifndef LINKGAUGE_DOUBLE_H
#define LINKGAUGE_DOUBLE_H

#define _GNU_SOURCE
#include <cuda.h>
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define REQUIRE(condition, error)                                                                                      \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            return error;                                                                                              \
        }                                                                                                              \
    } while (0)
#define REQUIRE_CONTEXT() REQUIRE(double_current_gpu() >= 0, CUDA_ERROR_INVALID_CONTEXT)

/* Work in a stream. It is called until it returns true. */
typedef bool double_work(void *argument);

/* Memory that another process can open: a descriptor of this one. */
typedef struct {
    int process;
    int descriptor;
} double_file;

void double_misuse(const char *what);
void double_enqueue(CUstream stream, double_work *work, void *argument);
void double_finish_all(void);
void double_report_leaks(void);

/* The number on the host of a visible device, or -1. */
int double_gpu(CUdevice device);

/* That of the calling thread's context, or -1. */
int double_current_gpu(void);
CUdevice double_current_device(void);

/* Where the bytes at an address really are. Host memory stands for itself, and a range that overruns is NULL. */
char *double_reach(CUdeviceptr address, size_t bytes);

static inline long double_number(const char *variable, long fallback) {
    const char *value = getenv(variable);
    return value ? atol(value) : fallback;
}

static inline bool double_fabric_is(const char *state) {
    const char *value = getenv("DOUBLE_FABRIC");
    return value && strcmp(value, state) == 0;
}

static inline void double_call(const char *what) {
    if (getenv("DOUBLE_CALLS")) {
        fprintf(stderr, "GPU %d calls %s\n", double_current_gpu(), what);
    }
}

/* Adds to the bytes that a GPU has received over NVLink, and returns their sum, or -1 if they are not counted. */
static inline long double_count_nvlink(int gpu, size_t bytes) {
    static atomic_long *counters;
    if (!counters && getenv("DOUBLE_NVLINK")) {
        int descriptor = open(getenv("DOUBLE_NVLINK"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (ftruncate(descriptor, 4096) != 0) {
            abort();
        }
        counters = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        close(descriptor);
    }
    return counters ? counters[gpu] += (long)bytes : -1;
}

static inline int double_open(double_file file) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", file.process, file.descriptor);
    return open(path, O_RDWR | O_CLOEXEC);
}

#endif
