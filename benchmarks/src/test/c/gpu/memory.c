/* The driver's memory. Each allocation is a file that is mapped once for the double, and once without any access. */
#include "region.h"

#include <sys/stat.h>

/* So many copies in a row from fabric memory to the host, of a few words each, are a wait. */
enum { POLLING = 200, POLLED_BYTES = 128 };

typedef struct {
    char *to;
    const char *from;
    size_t bytes;
    int value;
} copy;

struct CUmemPoolHandle_st {
    int gpu;
};

static region *regions;
static unsigned long long made;
static int pools;
static int polls;

region *find(CUdeviceptr address) {
    region *each = regions;
    while (each && !(each->address && address >= each->address && address < each->address + each->bytes)) {
        each = each->next;
    }
    return each;
}

static size_t free_bytes(void) {
    size_t left = (size_t)double_number("DOUBLE_BYTES", 16L << 30);
    for (region *each = regions; each; each = each->next) {
        left -=
            each->origin == PINNED || each->head->gpu != double_current_gpu() || each->bytes > left ? 0 : each->bytes;
    }
    return left;
}

region *adopt(origin origin, int descriptor) {
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0) {
        return NULL;
    }
    region *added = malloc(sizeof *added);
    *added = (region){.origin = origin,
                      .bytes = (size_t)file.st_size - HEAD_BYTES,
                      .users = 1,
                      .descriptor = descriptor,
                      .head = mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0),
                      .id = ++made,
                      .next = regions};
    return regions = added;
}

/* As on a real GPU, managed memory is granted beyond what is free. */
region *create(origin origin, size_t bytes) {
    if (bytes > free_bytes() && origin != MANAGED) {
        return NULL;
    }
    int descriptor = memfd_create("gpu", MFD_CLOEXEC);
    region *created = ftruncate(descriptor, (off_t)(HEAD_BYTES + bytes)) == 0 ? adopt(origin, descriptor) : NULL;
    if (created) {
        created->head->gpu = double_current_gpu();
    }
    return created;
}

void place(region *self, CUdeviceptr at) {
    int access = getenv("DOUBLE_PEER_MEMORY") ? PROT_READ | PROT_WRITE : PROT_NONE;
    self->address = (CUdeviceptr)mmap((void *)at, self->bytes, access, MAP_SHARED | (at ? MAP_FIXED : 0),
                                      self->descriptor, HEAD_BYTES);
}

CUresult drop(region *self) {
    if (--self->users > 0) {
        return CUDA_SUCCESS;
    }
    region **at = &regions;
    while (*at != self) {
        at = &(*at)->next;
    }
    *at = self->next;
    if (self->origin != PINNED) {
        munmap(self->head, HEAD_BYTES + self->bytes);
        close(self->descriptor);
    }
    free(self);
    return CUDA_SUCCESS;
}

CUresult allocate(CUdeviceptr *address, region *created) {
    REQUIRE(created, CUDA_ERROR_OUT_OF_MEMORY);
    place(created, 0);
    created->accessible = true;
    *address = created->address;
    return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr address, origin one, origin other) {
    region *self = find(address);
    REQUIRE(self && self->address == address && (self->origin == one || self->origin == other),
            CUDA_ERROR_INVALID_VALUE);
    double_finish_all();
    if (self->origin == IMPORTED) {
        self->head->importers--;
    } else if (self->head->importers > 0) {
        double_misuse("memory is freed while another process has it mapped");
    }
    munmap((void *)address, self->bytes);
    return drop(self);
}

void double_report_leaks(void) {
    if (regions || pools) {
        double_misuse("memory outlives the context");
    }
}

char *double_reach(CUdeviceptr address, size_t bytes) {
    region *self = find(address);
    if (!self || self->origin == PINNED) {
        return (char *)address;
    }
    size_t offset = address - self->address;
    return self->accessible && offset + bytes <= self->bytes ? (char *)self->head + HEAD_BYTES + offset : NULL;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
    REQUIRE_CONTEXT();
    *free = free_bytes();
    *total = (size_t)double_number("DOUBLE_BYTES", 16L << 30);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *total, CUdevice device) {
    (void)device;
    *total = (size_t)double_number("DOUBLE_BYTES", 16L << 30);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    REQUIRE_CONTEXT();
    REQUIRE(bytes > 0, CUDA_ERROR_INVALID_VALUE);
    return allocate(address, create(PLAIN, bytes));
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
    REQUIRE_CONTEXT();
    REQUIRE(bytes > 0 && flags == CU_MEM_ATTACH_GLOBAL, CUDA_ERROR_INVALID_VALUE);
    return allocate(address, create(MANAGED, bytes));
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
    REQUIRE_CONTEXT();
    REQUIRE(stream, CUDA_ERROR_INVALID_VALUE);
    return allocate(address, create(POOLED, bytes));
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    CUmemPoolProps expected;
    memset(&expected, 0, sizeof expected);
    expected.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    expected.handleTypes = CU_MEM_HANDLE_TYPE_FABRIC;
    expected.location = fabric_properties().location;
    REQUIRE(memcmp(properties, &expected, sizeof expected) == 0, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(!double_fabric_is("none"), CUDA_ERROR_NOT_SUPPORTED);
    REQUIRE(!double_fabric_is("closed"), CUDA_ERROR_NOT_PERMITTED);
    *pool = malloc(sizeof **pool);
    (*pool)->gpu = double_current_gpu();
    pools++;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    free(pool);
    pools--;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool, CUstream stream) {
    REQUIRE(pool && pool->gpu == double_current_gpu(), CUDA_ERROR_INVALID_VALUE);
    return cuMemAllocAsync(address, bytes, stream);
}

CUresult cuMemFree(CUdeviceptr address) {
    REQUIRE_CONTEXT();
    return release(address, PLAIN, MANAGED);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    cuStreamSynchronize(stream);
    return release(address, POOLED, POOLED);
}

CUresult cuMemHostRegister(void *address, size_t bytes, unsigned flags) {
    (void)flags;
    REQUIRE_CONTEXT();
    REQUIRE(bytes > 0 && address, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(!find((CUdeviceptr)address), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    REQUIRE(bytes <= (size_t)double_number("DOUBLE_BYTES", 16L << 30), CUDA_ERROR_OUT_OF_MEMORY);
    region *added = malloc(sizeof *added);
    *added = (region){.origin = PINNED, .address = (CUdeviceptr)address, .bytes = bytes, .users = 1, .next = regions};
    regions = added;
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *address) {
    region *self = find((CUdeviceptr)address);
    REQUIRE(self && self->origin == PINNED, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    return drop(self);
}

static bool run_copy(void *argument) {
    copy *self = argument;
    if (!self->from) {
        memset(self->to, self->value, self->bytes);
    } else if ((long)self->bytes != double_number("DOUBLE_DROP", -1)) {
        memmove(self->to, self->from, self->bytes);
    }
    free(self);
    return true;
}

static CUresult enqueue(CUstream stream, copy order) {
    REQUIRE_CONTEXT();
    REQUIRE(order.to, CUDA_ERROR_INVALID_VALUE);
    double_enqueue(stream, run_copy, memcpy(malloc(sizeof order), &order, sizeof order));
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    REQUIRE(double_reach(from, bytes), CUDA_ERROR_INVALID_VALUE);
    region *source = find(from), *target = find(to);
    bool poll = source && source->origin == FABRIC && bytes <= POLLED_BYTES && target && target->origin == PINNED;
    polls = poll ? polls + 1 : 0;
    if (polls == POLLING && !double_fabric_is("gpu-only")) {
        double_misuse("fabric memory is polled by copies, though the host could have it");
    }
    if (target && target->head && target->head->gpu != double_current_gpu()) {
        double_count_nvlink(target->head->gpu, bytes);
    }
    return enqueue(stream, (copy){double_reach(to, bytes), double_reach(from, bytes), bytes, 0});
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return cuMemcpyAsync(to, from, bytes, stream);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
    REQUIRE(find(address), CUDA_ERROR_INVALID_VALUE);
    return enqueue(stream, (copy){double_reach(address, bytes), NULL, bytes, value});
}
