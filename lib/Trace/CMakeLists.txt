tnp_add_layer(Trace
  SOURCES
    Bind.cpp
    Compiled.cpp
    Custom.cpp
    Derivative.cpp
    Eager/Blocked.cpp
    Eager/Control.cpp
    Eager/Eager.cpp
    Eager/Elementwise.cpp
    Eager/Indexed.cpp
    Eager/Kernels.cpp
    Eager/Views.cpp
    Explain.cpp
    Function.cpp
    Gradients.cpp
    Jacobians.cpp
    Keys.cpp
    Node.cpp
    Reading.cpp
    Regions.cpp
    Replay.cpp
    Specialization.cpp
    Tape.cpp
    Trace.cpp
    VectorizedMap.cpp
  EXPOSES TnpCore
  USES TnpJit TnpRuntime)
