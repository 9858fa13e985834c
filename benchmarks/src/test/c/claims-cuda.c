/* Preloaded, it makes an MPI say that it was built for CUDA, while its path still copies with the CPU. */
int MPIX_Query_cuda_support(void) {
    return 1;
}
