/* Prints the MB/s of plain 64 MiB copies within the first GPU, in windows of 16. With an argument, counts the GPUs. */
#define _POSIX_C_SOURCE 200809L
#include "context.h"

#include <time.h>

enum { BYTES = 64 << 20, WINDOW = 16 };

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double copy_for(double seconds, CUdeviceptr to, CUdeviceptr from, CUstream stream) {
    double start = now_s(), bytes = 0;
    do {
        for (int i = 0; i < WINDOW; i++) {
            CHECK(cuMemcpyAsync(to, from, BYTES, stream));
        }
        CHECK(cuStreamSynchronize(stream));
        bytes += (double)WINDOW * BYTES;
    } while (now_s() - start < seconds);
    return bytes / (now_s() - start) / 1e6;
}

int main(int count, char **arguments) {
    (void)arguments;
    enter_first_gpu();
    if (count > 1) {
        int gpus;
        CHECK(cuDeviceGetCount(&gpus));
        printf("%d\n", gpus);
        return 0;
    }
    CUdeviceptr from, to;
    CUstream stream;
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CHECK(cuMemAlloc(&from, BYTES));
    CHECK(cuMemAlloc(&to, BYTES));
    CHECK(cuMemsetD8Async(from, 0x5a, BYTES, stream));
    copy_for(0.1, to, from, stream);
    printf("%.1f\n", copy_for(0.5, to, from, stream));
    return 0;
}
