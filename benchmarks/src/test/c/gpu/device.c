/* The driver's devices, contexts, streams and events. */
#include "double.h"

#include <dlfcn.h>

enum { MOST_GPUS = 16, MOST_NESTED = 8 };

struct CUctx_st {
    int users;
};

typedef struct task {
    double_work *work;
    void *argument;
    struct task *next;
} task;

struct CUstream_st {
    task *first;
    task *last;
    CUstream next;
};

struct CUevent_st {
    int ahead;
    bool asked;
};

static int visible[MOST_GPUS];
static int visible_count = -1;
static struct CUctx_st contexts[MOST_GPUS];
static _Thread_local CUcontext stack[MOST_NESTED];
static _Thread_local int top;
static struct CUstream_st default_stream;

void double_misuse(const char *what) {
    fprintf(stderr, "misuse of CUDA: %s\n", what);
}

int double_gpu(CUdevice device) {
    return device >= 0 && device < visible_count ? visible[device] : -1;
}

CUdevice double_current_device(void) {
    return stack[top] && stack[top]->users > 0 ? (CUdevice)(stack[top] - contexts) : -1;
}

int double_current_gpu(void) {
    return double_gpu(double_current_device());
}

static int ask_mpi(const char *function) {
    int (*ask)(int *) = (int (*)(int *))dlsym(RTLD_DEFAULT, function);
    int answer = 0;
    return ask && ask(&answer) == 0 && answer;
}

static void trace(const char *event) {
    if (getenv("DOUBLE_TRACE")) {
        fprintf(stderr, "context %s %s\n", event,
                ask_mpi("MPI_Finalized")     ? "after MPI"
                : ask_mpi("MPI_Initialized") ? "during MPI"
                                             : "before MPI");
    }
}

CUresult cuInit(unsigned flags) {
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    int gpus = (int)double_number("DOUBLE_GPUS", 4);
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    for (visible_count = 0; !list && visible_count < gpus; visible_count++) {
        visible[visible_count] = visible_count;
    }
    for (int gpu, length; list && sscanf(list, "%d%n", &gpu, &length) == 1 && gpu >= 0 && gpu < gpus;) {
        visible[visible_count++] = gpu;
        list += length + (list[length] == ',');
    }
    return visible_count > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
#define NAME(code)                                                                                                     \
    case code:                                                                                                         \
        *name = #code;                                                                                                 \
        return CUDA_SUCCESS;
    switch (error) {
        NAME(CUDA_ERROR_INVALID_VALUE)
        NAME(CUDA_ERROR_INVALID_CONTEXT)
        NAME(CUDA_ERROR_OUT_OF_MEMORY)
        NAME(CUDA_ERROR_NOT_PERMITTED)
        NAME(CUDA_ERROR_NOT_SUPPORTED)
    default:
        *name = NULL;
        return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    return cuGetErrorName(error, text);
}

CUresult cuDeviceGetCount(int *count) {
    REQUIRE(visible_count >= 0, CUDA_ERROR_NOT_INITIALIZED);
    *count = visible_count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    REQUIRE(double_gpu(ordinal) >= 0, CUDA_ERROR_INVALID_DEVICE);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
    snprintf(name, (size_t)length, "Double %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
    REQUIRE(double_gpu(device) >= 0, CUDA_ERROR_INVALID_DEVICE);
    *uuid = (CUuuid){{[0] = (char)(getenv("DOUBLE_MIG") ? 0xe0 : 0xd0), [15] = (char)double_gpu(device)}};
    return CUDA_SUCCESS;
}

/* CUDA 13's header names only the second version, and its driver keeps the first. */
#ifdef cuDeviceGetUuid
#undef cuDeviceGetUuid
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) __attribute__((alias("cuDeviceGetUuid_v2")));
#endif

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    REQUIRE(double_gpu(device) >= 0, CUDA_ERROR_INVALID_DEVICE);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID:
        *value = 0xd;
        break;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
        *value = 0xb0 + double_gpu(device);
        break;
    case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID:
        *value = 3;
        break;
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED:
        *value = !double_fabric_is("none");
        break;
    case CU_DEVICE_ATTRIBUTE_HOST_NUMA_MULTINODE_IPC_SUPPORTED:
        *value = !double_fabric_is("none") && !double_fabric_is("gpu-only");
        break;
    case CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID:
        *value = -1;
        break;
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED:
        *value = 1;
        break;
    default:
        *value = 0;
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    REQUIRE(double_gpu(device) >= 0, CUDA_ERROR_INVALID_DEVICE);
    if (contexts[device].users++ == 0) {
        trace("begins");
    }
    *context = &contexts[device];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    REQUIRE(double_gpu(device) >= 0 && contexts[device].users > 0, CUDA_ERROR_INVALID_CONTEXT);
    if (--contexts[device].users == 0) {
        trace("ends");
        double_report_leaks();
        if (default_stream.next) {
            double_misuse("a stream outlives the context");
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
    (void)device;
    double_misuse("a reset, which takes the context from every library");
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
    *flags = 0;
    *active = contexts[device].users > 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    stack[top] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = stack[top];
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    stack[++top] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    if (context) {
        *context = stack[top];
    }
    top--;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    REQUIRE_CONTEXT();
    *device = double_current_device();
    return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
    REQUIRE(context || stack[top], CUDA_ERROR_INVALID_CONTEXT);
    *id = (unsigned long long)((context ? context : stack[top]) - contexts);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    REQUIRE_CONTEXT();
    REQUIRE(flags == CU_STREAM_DEFAULT || flags == CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE);
    *stream = calloc(1, sizeof **stream);
    (*stream)->next = default_stream.next;
    default_stream.next = *stream;
    return CUDA_SUCCESS;
}

void double_enqueue(CUstream stream, double_work *work, void *argument) {
    stream = stream ? stream : &default_stream;
    task *added = malloc(sizeof *added);
    *added = (task){work, argument, NULL};
    *(stream->first ? &stream->last->next : &stream->first) = added;
    stream->last = added;
}

/* Does a stream's next task, if it can be done now. */
static void step(CUstream stream) {
    task *next = stream->first;
    if (next && next->work(next->argument)) {
        stream->first = next->next;
        free(next);
    } else if (next) {
        sched_yield();
    }
}

CUresult cuStreamSynchronize(CUstream stream) {
    for (stream = stream ? stream : &default_stream; stream->first;) {
        step(stream);
    }
    return CUDA_SUCCESS;
}

/* Each question moves the stream by one task. */
CUresult cuStreamQuery(CUstream stream) {
    stream = stream ? stream : &default_stream;
    if (stream->first) {
        step(stream);
        return CUDA_ERROR_NOT_READY;
    }
    double_call("wait");
    return CUDA_SUCCESS;
}

void double_finish_all(void) {
    for (CUstream stream = &default_stream; stream; stream = stream->next) {
        if (stream->first) {
            double_misuse("memory is freed while a stream has work");
            cuStreamSynchronize(stream);
        }
    }
}

CUresult cuStreamDestroy(CUstream stream) {
    cuStreamSynchronize(stream);
    CUstream before = &default_stream;
    while (before->next != stream) {
        before = before->next;
    }
    before->next = stream->next;
    free(stream);
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    REQUIRE_CONTEXT();
    REQUIRE(flags == CU_EVENT_DEFAULT || (flags & CU_EVENT_DISABLE_TIMING), CUDA_ERROR_INVALID_VALUE);
    *event = calloc(1, sizeof **event);
    return CUDA_SUCCESS;
}

static bool pass(void *event) {
    ((CUevent)event)->ahead--;
    return true;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    double_call("event");
    event->ahead++;
    event->asked = false;
    double_enqueue(stream, pass, event);
    return CUDA_SUCCESS;
}

/* The first answer is always no, and each further question moves every stream by one task. */
CUresult cuEventQuery(CUevent event) {
    for (CUstream stream = &default_stream; stream && event->asked && event->ahead; stream = stream->next) {
        step(stream);
    }
    event->asked = true;
    return event->ahead ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
    if (!event->ahead) {
        free(event);
    }
    return CUDA_SUCCESS;
}
