find_library(HIGHWAY_SORT_LIBRARY hwy_contrib REQUIRED)

tnp_add_layer(Runtime
  SOURCES Blocking.cpp Cgroups.cpp Cuda/Blas.cpp Cuda/Call.cpp Cuda/Code.cpp Cuda/Commands.cpp
    Cuda/Driver.cpp Cuda/Gpu.cpp Cuda/Pool.cpp Device.cpp Host.cpp Interrupts.cpp Lapack/Library.cpp
    Lapack/Routines.cpp Memory.cpp Mpi/Collectives.cpp Mpi/Launcher.cpp Mpi/Library.cpp
    Mpi/World.cpp Scalars.cpp Sort.cpp Statics.cpp Stopwatch.cpp Threads.cpp
  EXPOSES TnpCore USES Threads::Threads ${HIGHWAY_SORT_LIBRARY} ${CMAKE_DL_LIBS})
tnp_precompile(TnpRuntime)
