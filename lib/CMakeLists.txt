add_subdirectory(Core)
add_subdirectory(Runtime)
add_subdirectory(Codegen)
add_subdirectory(Foreign)
add_subdirectory(Jit)
add_subdirectory(Array)
add_subdirectory(Eager)
add_subdirectory(Tracing)
add_subdirectory(NumPy)

# libtnp.so. The layers that define public functions go in whole, and the rest as needed.
# Workers run its code until the process ends, so dlclose must leave it loaded.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
add_library(tnp SHARED
  $<TARGET_OBJECTS:TnpCore> $<TARGET_OBJECTS:TnpRuntime>
  $<TARGET_OBJECTS:TnpArray> $<TARGET_OBJECTS:TnpTracing> $<TARGET_OBJECTS:TnpNumPy>)
add_library(tnp::tnp ALIAS tnp)
target_link_libraries(tnp PUBLIC tnp_headers PRIVATE tnp_foreign_targets TnpJit TnpNumPy)
target_link_options(tnp PRIVATE LINKER:--version-script=${exports},-Bsymbolic-functions,-z,nodelete)
# See Runtime/Process/Exit.cpp.
target_link_options(tnp PRIVATE LINKER:--wrap=__cxa_atexit,--wrap=__cxa_thread_atexit)
# A sanitizer's own functions are in the program.
if(NOT TNP_SANITIZERS)
  target_link_options(tnp PRIVATE LINKER:--no-undefined)
endif()
# Releases keep the source API, not the layout of its types, so each has a name of its own.
set_target_properties(tnp PROPERTIES LINK_DEPENDS ${exports}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
