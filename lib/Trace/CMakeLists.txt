tnp_add_layer(Trace
  SOURCES
    Bind.cpp
    Eager/Blocked.cpp
    Eager/Eager.cpp
    Eager/Elementwise.cpp
    Eager/Kernels.cpp
    Eager/Views.cpp
    Function.cpp
    Gradients.cpp
    Keys.cpp
    Node.cpp
    Reading.cpp
    Replay.cpp
    Specialization.cpp
    Tape.cpp
    Trace.cpp
    VectorizedMap.cpp
  EXPOSES TnpCore
  USES TnpJit TnpRuntime)
