/* What UCX and Open MPI ask the driver about an address, so that their builds for CUDA run on the double too. */
#include "region.h"

#include <dlfcn.h>

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *found) {
    (void)version;
    (void)flags;
    *function = strcmp(name, "cuMemGetHandleForAddressRange") == 0 ? dlsym(RTLD_DEFAULT, name) : NULL;
    if (found) {
        *found = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    }
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address) {
    const region *self = find(address);
    bool on_gpu = self && self->origin != PINNED;
    for (unsigned i = 0; i < count; i++) {
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            *(unsigned *)values[i] = on_gpu ? CU_MEMORYTYPE_DEVICE : self ? CU_MEMORYTYPE_HOST : 0;
            break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED:
            *(unsigned *)values[i] = self && self->origin == MANAGED;
            break;
        case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
            *(bool *)values[i] = self && self->origin == PLAIN;
            break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
            *(int *)values[i] = double_current_device();
            break;
        case CU_POINTER_ATTRIBUTE_BUFFER_ID:
            *(unsigned long long *)values[i] = self ? self->id : 0;
            break;
        case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
            *(uint64_t *)values[i] = self && self->origin == FABRIC ? CU_MEM_HANDLE_TYPE_FABRIC : 0;
            break;
        case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
            *(CUmemoryPool *)values[i] = NULL;
            break;
        case CU_POINTER_ATTRIBUTE_CONTEXT:
            cuCtxGetCurrent(values[i]);
            break;
        default:
            return CUDA_ERROR_NOT_SUPPORTED;
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    REQUIRE(find(address), CUDA_ERROR_INVALID_VALUE);
    return cuPointerGetAttributes(1, &attribute, &value, address);
}

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    return value && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS && find(address) ? CUDA_SUCCESS
                                                                                   : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *bytes, CUdeviceptr address) {
    const region *self = find(address);
    REQUIRE(self, CUDA_ERROR_NOT_FOUND);
    if (start) {
        *start = self->address;
    }
    if (bytes) {
        *bytes = self->bytes;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address) {
    region *self = find((CUdeviceptr)address);
    REQUIRE(self && self->origin == FABRIC, CUDA_ERROR_INVALID_VALUE);
    self->users++;
    *handle = (uintptr_t)self;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties, CUmemGenericAllocationHandle handle) {
    REQUIRE(handle, CUDA_ERROR_INVALID_VALUE);
    *properties = fabric_properties();
    return CUDA_SUCCESS;
}
