/* What the C programs of gpu-check share. */
#ifndef LINKGAUGE_CONTEXT_H
#define LINKGAUGE_CONTEXT_H

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        CUresult result = call;                                                                                        \
        if (result != CUDA_SUCCESS) {                                                                                  \
            fprintf(stderr, "%s: CUDA error %d\n", #call, result);                                                     \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

static inline void enter_first_gpu(void) {
    CUdevice device;
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, 0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
}

#endif
