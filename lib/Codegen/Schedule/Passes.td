// The pass that chooses how each kernel runs.

def ScheduleKernelsPass : Pass<"tnp-schedule-kernels", "::mlir::ModuleOp"> {
  let summary = "Chooses the order, the vectors, the tiles and the threads of each dispatch";
  let description = [{
    It is the only pass that knows the machine's cache and weighs one loop order against another. A
    dispatch that has a schedule keeps it, so a test or an experiment can force one.

    ```mlir
    // tnp-opt -tnp-ndarray-to-linalg -tnp-fuse-kernels -tnp-schedule-kernels
    func.func @f(%x: tensor<512x1000xf32>) -> tensor<512xf32> {
      %r = ndarray.reduce sum %x axes [1] : tensor<512x1000xf32> -> tensor<512xf32>
      return %r : tensor<512xf32>
    }
    ```

    ```mlir
    ...
    %r = kernel.dispatch ins(%x : tensor<512x1000xf32>) -> tensor<512xf32>
        schedule #kernel.cpu<vector_bytes = 32, task_work = 131072,
                             results = <order = [0], tile = [47]>,
                             reductions = [#kernel.nest<order = [0], vector = 0, lanes = 8, unroll = 4>]> {
    ...
    ```
  }];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "32", "The size of a vector register">,
    Option<"cacheBytes", "cache-bytes", "int64_t", "524288", "The size of a core's L2 cache">,
    Option<"threads", "threads", "int64_t", "1", "The most threads to divide a matmul among">,
    Option<"forGpu", "gpu", "bool", "false", "Whether the kernels are for a GPU">,
    Option<"capability", "capability", "int", "80", "The GPU's compute capability, as in sm_80">
  ];
}
