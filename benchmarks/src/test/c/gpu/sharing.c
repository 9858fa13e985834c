/* The driver's ways to share memory: IPC handles, fabric handles and dma-bufs. */
#include "region.h"

/* Its last bytes are checked, so that a handle that was cut short on its way does not work. */
static void write_handle(void *handle, const region *self) {
    memset(handle, 0x5a, CU_IPC_HANDLE_SIZE);
    memcpy(handle, &(double_file){getpid(), self->descriptor}, sizeof(double_file));
}

static region *open_handle(const char *handle, origin origin) {
    double_file file;
    memcpy(&file, handle, sizeof file);
    bool own = origin == IMPORTED && file.process == getpid();
    return handle[CU_IPC_HANDLE_SIZE - 1] == 0x5a && !own ? adopt(origin, double_open(file)) : NULL;
}

CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address) {
    region *self = find(address);
    REQUIRE(self && self->origin == PLAIN, CUDA_ERROR_INVALID_VALUE);
    write_handle(handle->reserved, self);
    return CUDA_SUCCESS;
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags) {
    REQUIRE_CONTEXT();
    REQUIRE(flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS, CUDA_ERROR_INVALID_VALUE);
    region *opened = open_handle(handle.reserved, IMPORTED);
    REQUIRE(opened, CUDA_ERROR_INVALID_VALUE);
    opened->head->importers++;
    return allocate(address, opened);
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
    return release(address, IMPORTED, IMPORTED);
}

CUmemAllocationProp fabric_properties(void) {
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .requestedHandleTypes = CU_MEM_HANDLE_TYPE_FABRIC,
                                 .location.type = CU_MEM_LOCATION_TYPE_DEVICE,
                                 .location.id = double_current_device(),
                                 .allocFlags.gpuDirectRDMACapable = 1};
}

static bool asks_for_fabric(const CUmemAllocationProp *properties) {
    CUmemAllocationProp expected = fabric_properties();
    if (properties->location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA && !double_fabric_is("gpu-only")) {
        expected.location = (CUmemLocation){CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
        expected.allocFlags.gpuDirectRDMACapable = 0;
    }
    return memcmp(properties, &expected, sizeof expected) == 0;
}

CUresult cuMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags option) {
    REQUIRE(asks_for_fabric(properties), CUDA_ERROR_INVALID_VALUE);
    *bytes = option == CU_MEM_ALLOC_GRANULARITY_RECOMMENDED ? PAGE_BYTES : PAGE_BYTES / 2;
    return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes, const CUmemAllocationProp *properties,
                     unsigned long long flags) {
    REQUIRE(asks_for_fabric(properties) && bytes > 0 && bytes % (PAGE_BYTES / 2) == 0 && flags == 0,
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(!double_fabric_is("none"), CUDA_ERROR_NOT_SUPPORTED);
    REQUIRE(!double_fabric_is("closed"), CUDA_ERROR_NOT_PERMITTED);
    *handle = (uintptr_t)create(FABRIC, bytes);
    REQUIRE(*handle, CUDA_ERROR_OUT_OF_MEMORY);
    ((region *)*handle)->head->on_host = properties->location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA;
    return CUDA_SUCCESS;
}

CUresult cuMemExportToShareableHandle(void *shared, CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type,
                                      unsigned long long flags) {
    _Static_assert(sizeof(CUmemFabricHandle) == CU_IPC_HANDLE_SIZE, "Java takes both handles to have 64 bytes");
    REQUIRE(type == CU_MEM_HANDLE_TYPE_FABRIC && flags == 0, CUDA_ERROR_INVALID_VALUE);
    write_handle(shared, (region *)handle);
    return CUDA_SUCCESS;
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *shared,
                                        CUmemAllocationHandleType type) {
    REQUIRE(type == CU_MEM_HANDLE_TYPE_FABRIC, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(!double_fabric_is("split") && !double_fabric_is("apart"), CUDA_ERROR_NOT_PERMITTED);
    *handle = (uintptr_t)open_handle(shared, FABRIC);
    return *handle ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
    return drop((region *)handle);
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t alignment, CUdeviceptr wish,
                             unsigned long long flags) {
    REQUIRE((alignment & (alignment - 1)) == 0 && wish == 0 && flags == 0, CUDA_ERROR_INVALID_VALUE);
    *address = (CUdeviceptr)mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
    REQUIRE(!find(address), CUDA_ERROR_INVALID_VALUE);
    munmap((void *)address, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
    region *self = (region *)handle;
    REQUIRE(bytes == self->bytes && offset == 0 && flags == 0 && !self->address, CUDA_ERROR_INVALID_VALUE);
    place(self, address);
    self->users++;
    return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc *access, size_t count) {
    region *self = find(address);
    REQUIRE(self && bytes == self->bytes && count == 1, CUDA_ERROR_INVALID_VALUE);
    if (access->location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA && self->head->on_host &&
        self->head->gpu == double_current_gpu() && access->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE) {
        return mprotect((void *)address, bytes, PROT_READ | PROT_WRITE) == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    }
    REQUIRE(access->location.type == CU_MEM_LOCATION_TYPE_DEVICE, CUDA_ERROR_INVALID_VALUE);
    self->accessible |=
        access->location.id == double_current_device() && access->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
    region *self = find(address);
    REQUIRE(self && self->origin == FABRIC && bytes == self->bytes, CUDA_ERROR_INVALID_VALUE);
    double_finish_all();
    self->address = 0;
    return drop(self);
}

CUresult cuMemGetHandleForAddressRange(void *descriptor, CUdeviceptr address, size_t bytes, CUmemRangeHandleType type,
                                       unsigned long long flags) {
    region *self = find(address);
    REQUIRE(self && (self->origin == PLAIN || self->origin == FABRIC) && double_reach(address, bytes),
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(type == CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD && flags == 0 && (address | bytes) % HEAD_BYTES == 0,
            CUDA_ERROR_INVALID_VALUE);
    *(int *)descriptor = dup(self->descriptor);
    return CUDA_SUCCESS;
}
