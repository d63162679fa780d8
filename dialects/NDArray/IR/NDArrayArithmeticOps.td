// The elementwise ops whose operands and result have one type. Core/Opcodes.h says which types.
#ifndef TNP_NDARRAY_ARITHMETIC_OPS_TD
#define TNP_NDARRAY_ARITHMETIC_OPS_TD

include "NDArray/IR/NDArrayBase.td"

let hasFolder = 1 in {
def AddOp : NDArray_BinaryOp<"add", [Differentiable, Linear], "Sum of two numbers">;
def SubtractOp : NDArray_BinaryOp<"subtract", [Differentiable, Linear],
    "Difference of two numbers">;
def MultiplyOp : NDArray_BinaryOp<"multiply", [Product, Differentiable, Linear],
    "Product of two numbers">;
def DivideOp : NDArray_BinaryOp<"divide", [Product, Differentiable, Linear],
    "Quotient of two floats">;
def NegativeOp : NDArray_UnaryOp<"negative", [Differentiable, Linear],
    "A number with its sign flipped">;
}

def FloorDivideOp : NDArray_BinaryOp<"floor_divide", [Differentiable],
    "Quotient of two numbers, rounded down; 0 for an integer over zero">;
def RemainderOp : NDArray_BinaryOp<"remainder", [Differentiable],
    "What floor_divide leaves over, with the divisor's sign">;
def PowerOp : NDArray_BinaryOp<"power", [Differentiable],
    "A number to a power; for an integer under a negative one, the whole part">;
def MaximumOp : NDArray_BinaryOp<"maximum", [Differentiable],
    "The larger operand, or NaN if either is">;
def MinimumOp : NDArray_BinaryOp<"minimum", [Differentiable],
    "The smaller operand, or NaN if either is">;
def AbsOp : NDArray_UnaryOp<"abs", [Differentiable], "Magnitude of a number">;
def CopysignOp : NDArray_BinaryOp<"copysign", [Differentiable],
    "The first float with the sign of the second">;
def FloorOp : NDArray_UnaryOp<"floor", [Differentiable], "A float, rounded down">;
def CeilOp : NDArray_UnaryOp<"ceil", [Differentiable], "A float, rounded up">;
def TruncOp : NDArray_UnaryOp<"trunc", [Differentiable], "A float, rounded towards zero">;
def RintOp : NDArray_UnaryOp<"rint", [Differentiable],
    "The nearest whole float, or the even one of two">;
def SqrtOp : NDArray_UnaryOp<"sqrt", [Differentiable], "Square root">;
def CbrtOp : NDArray_UnaryOp<"cbrt", [Differentiable], "Cube root">;
def HypotOp : NDArray_BinaryOp<"hypot", [Differentiable],
    "Length of a vector of two floats, without overflow">;
def ExpOp : NDArray_UnaryOp<"exp", [Differentiable], "e to the power of a float">;
def Exp2Op : NDArray_UnaryOp<"exp2", [Differentiable], "2 to the power of a float">;
def Expm1Op : NDArray_UnaryOp<"expm1", [Differentiable], "exp(x) - 1, accurate near 0">;
def LogOp : NDArray_UnaryOp<"log", [Differentiable], "Natural logarithm">;
def Log2Op : NDArray_UnaryOp<"log2", [Differentiable], "Logarithm to base 2">;
def Log10Op : NDArray_UnaryOp<"log10", [Differentiable], "Logarithm to base 10">;
def Log1pOp : NDArray_UnaryOp<"log1p", [Differentiable], "log(1 + x), accurate near 0">;
def SinOp : NDArray_UnaryOp<"sin", [Differentiable], "Sine">;
def CosOp : NDArray_UnaryOp<"cos", [Differentiable], "Cosine">;
def TanOp : NDArray_UnaryOp<"tan", [Differentiable], "Tangent">;
def AsinOp : NDArray_UnaryOp<"asin", [Differentiable], "Inverse sine">;
def AcosOp : NDArray_UnaryOp<"acos", [Differentiable], "Inverse cosine">;
def AtanOp : NDArray_UnaryOp<"atan", [Differentiable], "Inverse tangent">;
def Atan2Op : NDArray_BinaryOp<"atan2", [Differentiable], "Angle of the point (rhs, lhs)">;
def SinhOp : NDArray_UnaryOp<"sinh", [Differentiable], "Hyperbolic sine">;
def CoshOp : NDArray_UnaryOp<"cosh", [Differentiable], "Hyperbolic cosine">;
def TanhOp : NDArray_UnaryOp<"tanh", [Differentiable], "Hyperbolic tangent">;
def AsinhOp : NDArray_UnaryOp<"asinh", [Differentiable], "Inverse hyperbolic sine">;
def AcoshOp : NDArray_UnaryOp<"acosh", [Differentiable], "Inverse hyperbolic cosine">;
def AtanhOp : NDArray_UnaryOp<"atanh", [Differentiable], "Inverse hyperbolic tangent">;
def ErfOp : NDArray_UnaryOp<"erf", [Differentiable], "The error function">;
def ErfcOp : NDArray_UnaryOp<"erfc", [Differentiable], "1 - erf(x), accurate for large x">;

def BitwiseAndOp : NDArray_BinaryOp<"bitwise_and", [], "The bits that both operands have">;
def BitwiseOrOp : NDArray_BinaryOp<"bitwise_or", [], "The bits that either operand has">;
def BitwiseXorOp : NDArray_BinaryOp<"bitwise_xor", [], "The bits that one operand alone has">;
def LeftShiftOp : NDArray_BinaryOp<"left_shift", [],
    "An integer, shifted up; to 0 by a count out of range">;
def RightShiftOp : NDArray_BinaryOp<"right_shift", [],
    "An integer, shifted down; to its sign by a count out of range">;

def GcdOp : NDArray_BinaryOp<"gcd", [], "The greatest common divisor of two magnitudes">;
def RandomBitsOp : NDArray_BinaryOp<"random_bits", [],
    "64 random bits for each pair of a key and a counter"> {
  let description = [{
    The Threefry-2x32 cipher of 20 rounds, on int64. As a pure elementwise function it fuses and
    batches like any other.

    ```mlir
    %r = ndarray.random_bits %key, %counter : tensor<4xi64>
    ```
  }];
}

#endif
