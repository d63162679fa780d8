# The disk cache's keys hold a hash of the layers that decide what code comes out, and no others.
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/dialects/* ${PROJECT_SOURCE_DIR}/lib/Codegen/*
  ${PROJECT_SOURCE_DIR}/lib/Core/* ${PROJECT_SOURCE_DIR}/lib/Jit/*)
llvm_config(llvm_version --version)
set(hash_header ${PROJECT_BINARY_DIR}/generated/Jit/CompilerHash.h)
add_custom_command(
  OUTPUT ${hash_header}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${compiler_sources}" -DSALT=${llvm_version}
    -DOUTPUT=${hash_header} -P ${PROJECT_SOURCE_DIR}/cmake/HashFiles.cmake
  DEPENDS ${compiler_sources}
  COMMENT "Hashing the compiler's sources"
  VERBATIM)

tnp_add_layer(Jit
  SOURCES ${hash_header} Backend.cpp Compile.cpp DiskCache.cpp Executable.cpp Export.cpp
    Loader.cpp LongFunctions.cpp Module.cpp Parse.cpp Profilers.cpp StableHLO.cpp Transform.cpp
  EXPOSES TnpCore
  USES TnpCodegen TnpRuntime)
tnp_use_mlir_headers(TnpJit)
