// The passes that give each elementary function, and each 16-bit conversion, its one implementation.

def ExpandMathPass : Pass<"tnp-expand-math", "::mlir::func::FuncOp"> {
  let summary = "Replaces exp, log and tanh by arithmetic";
  let description = [{
    Each becomes a reduction of its argument and a polynomial, without branches. So it vectorizes with
    its kernel, and gives the same bits at every vector width and on every CPU. The pass must run
    before anything folds, since a fold would use this machine's libm.

    ```mlir
    func.func @f(%x: f32) -> f32 {
      %y = math.exp %x : f32
      return %y : f32
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: f32) -> f32 {
      ...
      %rounded = math.fma %clamped, %log2e, %rounder : f32
      %k = arith.subf %rounded, %rounder : f32            // the nearest integer to x / log 2
      ...                                                 // r = x - k log 2, and a polynomial in r
      %exp_r = arith.addf %polynomial, %one : f32
      ...
      %partly = arith.mulf %exp_r, %half_of_the_scale : f32   // 2^k comes in two factors
      ...
      %y = arith.mulf %partly, %rest_of_the_scale : f32
      return %y : f32
    }
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExtendMathRangePass : Pass<"tnp-extend-math-range", "::mlir::func::FuncOp"> {
  let summary = "Rescales the arguments that are too large for the math library";
  let description = [{
    SLEEF's `sinh`, `cosh`, `asinh`, `acosh`, `log1p` and `pow` overflow somewhat before their results
    do. Such an argument is made smaller, and the result corrected.

    ```mlir
    func.func @f(%x: f64) -> f64 {
      %y = math.cosh %x : f64
      return %y : f64
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: f64) -> f64 {
      %magnitude = math.absf %x : f64
      %limit = arith.constant 7.080000e+02 : f64
      %is_large = arith.cmpf ogt, %magnitude, %limit : f64
      ...
      %argument = arith.select %is_large, %two_nearer_zero, %x : f64
      ...
      %factor = arith.select %is_large, %e_squared, %one : f64
      %cosh = math.cosh %argument : f64
      %y = arith.mulf %cosh, %factor : f64
      return %y : f64
    }
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExpandHalfFloatsPass : Pass<"tnp-expand-half-floats", "::mlir::ModuleOp"> {
  let summary = "Turns float16 and bfloat16 into the integers of their bits";
  let description = [{
    Down to the emitters these are types of their own, which are only moved, converted to and from
    float32, and multiplied by a contraction. This pass follows the emitters, so that LLVM never moves
    such a value as a float, which could change a NaN's bits or call compiler-rt.

    Each 16-bit float becomes an `i16`, in scalars, vectors, buffers and signatures. bfloat16's
    conversions become integer arithmetic. An op that needs the real type gets it through a bitcast.
    Those are float16's conversions, for which most machines have an instruction, and tensor cores.

    ```mlir
    func.func @f(%x: bf16) -> f16 {
      %wide = arith.extf %x : bf16 to f32
      %y = arith.truncf %wide : f32 to f16
      return %y : f16
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: i16) -> i16 {
      %low = arith.extui %x : i16 to i32
      %sixteen = arith.constant 16 : i32
      %high = arith.shli %low, %sixteen : i32
      %wide = arith.bitcast %high : i32 to f32
      %half = arith.truncf %wide : f32 to f16
      %y = arith.bitcast %half : f16 to i16
      return %y : i16
    }
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def DefineAppliedFunctionsPass : Pass<"tnp-define-applied-functions", "::mlir::ModuleOp"> {
  let summary = "Generates gcd and the complex functions, and calls them for `ordered.apply`";
  let description = [{
    Each function is defined once, on one register of lanes, and a use of any width calls it as often
    as it needs. Its branches and loops go on while any lane needs them, and no lane's result depends
    on the others. The CPU, the GPU and exports all take these definitions.

    ```mlir
    func.func @f(%x: vector<8xi64>) -> vector<8xi64> {
      %y = ordered.apply "gcd"(%x, %x) : (vector<8xi64>, vector<8xi64>) -> vector<8xi64>
      return %y : vector<8xi64>
    }
    ```

    becomes

    ```mlir
    func.func private @tnp_apply_gcd_i64(%a: vector<4xi64>, %b: vector<4xi64>) -> vector<4xi64> {
      ... scf.while ...
    }
    func.func @f(%x: vector<8xi64>) -> vector<8xi64> {
      ...
      %first = call @tnp_apply_gcd_i64(...) : (vector<4xi64>, vector<4xi64>) -> vector<4xi64>
      ...
      %second = call @tnp_apply_gcd_i64(...) : (vector<4xi64>, vector<4xi64>) -> vector<4xi64>
      %y = vector.shuffle %first, %second [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi64>, vector<4xi64>
      return %y : vector<8xi64>
    }
    ```
  }];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "32",
           "The size of a vector register, or 0 for a machine without">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def CallMathLibraryPass : Pass<"tnp-call-math-library", "::mlir::ModuleOp"> {
  let summary = "Replaces the remaining elementary functions by calls of SLEEF";
  let description = [{
    Its functions take one register at a time, and give the same bits at every width. Like
    `tnp-expand-math`, this must run before anything folds.

    ```mlir
    func.func @f(%x: vector<8xf32>) -> vector<8xf32> {
      %y = math.sin %x : vector<8xf32>
      return %y : vector<8xf32>
    }
    ```

    becomes

    ```mlir
    func.func private @Sleef_finz_sinf8_u10avx2(vector<8xf32>) -> vector<8xf32>
    func.func @f(%x: vector<8xf32>) -> vector<8xf32> {
      %y = call @Sleef_finz_sinf8_u10avx2(%x) : (vector<8xf32>) -> vector<8xf32>
      return %y : vector<8xf32>
    }
    ```
  }];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "32", "The size of a vector register">,
    Option<"isArm", "aarch64", "bool", "false", "Whether the CPU is an AArch64">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::vector::VectorDialect"];
}

def ExpandInverseFunctionsPass : Pass<"tnp-expand-inverse-functions", "::mlir::func::FuncOp"> {
  let summary = "Replaces float64 asin, asinh, acosh and atanh by formulas that are within 1 ULP";
  let description = [{
    It is for the GPU, where libdevice's are within 2. Each formula is a logarithm or an angle, of an
    argument that is kept to twice the precision as the sum of two floats.

    ```mlir
    func.func @f(%x: f64) -> f64 {
      %y = math.acosh %x : f64
      return %y : f64
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: f64) -> f64 {
      ...   // %high + %low is x + sqrt(x^2 - 1)
      %log = math.log %high : f64
      %ratio = arith.divf %low, %high : f64
      ...
      %correction = arith.select %is_nan, %zero, %ratio : f64
      %y = arith.addf %log, %correction : f64
      return %y : f64
    }
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def UseExactIntrinsicsPass : Pass<"tnp-use-exact-intrinsics", "::mlir::ModuleOp"> {
  let summary = "Picks the GPU's exact instructions for square roots, roundings and FMA";
  let description = [{
    The conversion to NVVM would leave these to libdevice, whose square root is not exact, and which a
    machine without the CUDA toolkit lacks.

    ```mlir
    func.func @f(%x: f32) -> f32 {
      %y = math.sqrt %x : f32
      return %y : f32
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: f32) -> f32 {
      %y = llvm.call_intrinsic "llvm.sqrt"(%x) : (f32) -> f32
      return %y : f32
    }
    ```
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}
