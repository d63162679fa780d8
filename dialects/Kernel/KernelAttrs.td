// Schedules: how the loops of a kernel run on a CPU, or on a GPU.

include "Kernel/KernelBase.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

class Kernel_Attr<string name, string attrMnemonic> : AttrDef<Kernel_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

class Kernel_Flag<string meaning> : DefaultValuedParameter<"bool", "false", meaning> {
  let parser = "::tnp::kernel::parseFlag($_parser)";
  let printer = [{ $_printer << ($_self ? "true" : "false") }];
}
class Kernel_Number<string meaning> : AttrOrTypeParameter<"int64_t", meaning>;
class Kernel_Numbers<string meaning> : AttrOrTypeParameter<"::mlir::DenseI64ArrayAttr", meaning>;
defvar kMaxThreads = DefaultValuedParameter<"int64_t", "::tnp::kernel::kAnyThreads",
  "The most threads that may share the work. The code asks how many there are as it runs">;

def NestAttr : Kernel_Attr<"Nest", "nest"> {
  let summary = "The order, the vectors and the tile of one loop nest";
  let description = [{
    Loops are numbered from the outermost, as they are left once those of extent 1 are dropped, very
    short ones unrolled, and those that run on through memory merged.

    ```mlir
    // Loop 1 is outermost. Loop 0 takes two registers of 8 lanes at a time, and a task is 64 by 512.
    #kernel.nest<order = [1, 0], vector = 0, lanes = 8, unroll = 2, tile = [64, 512]>
    ```
  }];
  let parameters = (ins
    Kernel_Numbers<"The loops, outermost first">:$order,
    OptionalParameter<"std::optional<int64_t>", "The loop that goes into the lanes">:$vector,
    DefaultValuedParameter<"int64_t", "1", "The elements in one vector">:$lanes,
    DefaultValuedParameter<"int64_t", "1", "The vectors in one iteration">:$unroll,
    OptionalParameter<"::mlir::DenseI64ArrayAttr",
      "What one task takes of each loop, in `order`">:$tile,
    Kernel_Flag<"Whether loads that run across the last loop are transposed, tile by tile">:$transposes);
}

def CpuAttr : Kernel_Attr<"Cpu", "cpu"> {
  let summary = "The schedule of a CPU's kernel that has no matmul";
  let description = [{
    Where extents are known only at run time, `results` has no tile, and the code derives one from
    `task_work`. A long reduction is cut by the same measure. None of this depends on the number of
    threads, so no result does.

    A kernel's *rows* are the loops of one run-time extent: that of its reduction, or else of its
    innermost such loop. Short ones can have a schedule of their own.

    ```mlir
    #kernel.cpu<vector_bytes = 32, task_work = 131072, results = <order = [0], tile = [16]>,
                reductions = [#kernel.nest<order = [0], vector = 0, lanes = 8, unroll = 4>]>
    ```
  }];
  let parameters = (ins
    Kernel_Number<"The size of a vector register">:$vector_bytes,
    DefaultValuedParameter<"int64_t", "0",
      "Roughly how many scalar instructions make a task, or 0 for no tasks">:$task_work,
    kMaxThreads:$max_threads,
    AttrOrTypeParameter<"NestAttr", "The loops over the results">:$results,
    OptionalParameter<"::mlir::ArrayAttr",
      "A nest for each reduction. It applies where no loop around takes the lanes">:$reductions,
    Kernel_Flag<"Whether each thread applies the updates of its own rows of a scatter's target">:$splits_target,
    DefaultValuedParameter<"int64_t", "0", "The longest row for which `short_rows` runs">:$short_length,
    OptionalParameter<"CpuAttr",
      "What runs instead, if the rows turn out to be short">:$short_rows);
}

def CpuMatmulAttr : Kernel_Attr<"CpuMatmul", "cpu_matmul"> {
  let summary = "The blocking of a matmul on a CPU";
  let description = [{
    ```mlir
    #kernel.cpu_matmul<vector_bytes = 32, tile = [6, 16], block = [256, 256], unroll = 4,
                       prefetch_above = 262144, packs_along_k = true>
    ```
  }];
  let parameters = (ins
    Kernel_Number<"The size of a vector register">:$vector_bytes,
    Kernel_Numbers<"The M by N elements of the result that stay in registers">:$tile,
    Kernel_Numbers<"The K by N elements of the right operand that are packed at once">:$block,
    Kernel_Number<"The steps of K in one iteration of the innermost loop">:$unroll,
    Kernel_Number<"Matrices of more bytes than this are prefetched">:$prefetch_above,
    Kernel_Flag<"Whether the packed left operand is contiguous along K, and not along M">:$packs_along_k,
    kMaxThreads:$max_threads);
}

def GpuStrategy : I32Enum<"GpuStrategy", "how a kernel's work is mapped to threads", [
    I32EnumCase<"Serial", 0, "serial">,
    I32EnumCase<"Elementwise", 1, "elementwise">,
    I32EnumCase<"RowReduction", 2, "row_reduction">,
    I32EnumCase<"ColumnReduction", 3, "column_reduction">,
    I32EnumCase<"Scan", 4, "scan">,
    I32EnumCase<"Scatter", 5, "scatter">,
    I32EnumCase<"Matmul", 6, "matmul">,
    I32EnumCase<"TensorCoreMatmul", 7, "tensor_core_matmul">]> {
  let cppNamespace = "::tnp::kernel";
}

def GpuAttr : Kernel_Attr<"Gpu", "gpu"> {
  let summary = "The schedule of a GPU's kernel";
  let description = [{
    | Strategy | Who does what |
    |---|---|
    | `serial` | One thread does everything |
    | `elementwise` | A thread takes one result, or one vector of them |
    | `row_reduction` | A group of neighbouring threads shares the terms of one result |
    | `column_reduction` | The same, but neighbouring threads work on neighbouring results |
    | `scan`, `scatter` | As a running combination needs, or a scatter whose windows may meet |
    | `matmul`, `tensor_core_matmul` | Tiles in shared memory |

    Where extents are known only at run time, the code derives `group` and `chunks` from them.

    ```mlir
    #kernel.gpu<strategy = row_reduction, results = <order = [0]>,
                reductions = [#kernel.nest<order = [0], vector = 0, lanes = 4>], group = [32, 1], chunks = 1>
    ```
  }];
  let parameters = (ins
    EnumParameter<GpuStrategy>:$strategy,
    AttrOrTypeParameter<"NestAttr", "The loops over the results">:$results,
    OptionalParameter<"::mlir::ArrayAttr", "A nest for each reduction that threads share">:$reductions,
    OptionalParameter<"::mlir::DenseI64ArrayAttr",
      "How many threads share a result, and how far apart they lie">:$group,
    OptionalParameter<"std::optional<int64_t>",
      "How many blocks share a result. Several need a second launch">:$chunks,
    Kernel_Flag<"Whether a matmul goes to cuBLAS, if that can be loaded">:$tries_library);
}

def Kernel_Schedule : AnyAttrOf<[CpuAttr, CpuMatmulAttr, GpuAttr], "a schedule">;
