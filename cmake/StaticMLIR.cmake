# Defines tnp_mlir: the headers and static archives of LLVM and MLIR.
#
# Debian's imported MLIR targets pull in the shared LLVM, so the archives are named here. lld
# takes what it needs from them in any order.
find_program(LLVM_CONFIG llvm-config-22 REQUIRED)

function(llvm_config result)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${result} ${output} PARENT_SCOPE)
endfunction()

llvm_config(LLVM_BIN_DIR --bindir)
llvm_config(LLVM_INCLUDE_DIR --includedir)
llvm_config(LLVM_LIB_DIR --libdir)
llvm_config(llvm_archives --link-static --libfiles orcjit orcdebugging passes linker irreader x86codegen
  aarch64codegen nvptxcodegen)
file(GLOB mlir_archives ${LLVM_LIB_DIR}/libMLIR*.a)

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

add_library(tnp_mlir INTERFACE)
target_include_directories(tnp_mlir SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})
target_link_libraries(tnp_mlir INTERFACE
  ${mlir_archives} ${llvm_archives} ZLIB::ZLIB ${ZSTD_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})

# Parsing MLIR's headers is most of a file's compile time, so all layers share one parsed copy.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
add_library(TnpMLIRHeaders OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(TnpMLIRHeaders PRIVATE tnp_mlir)
target_precompile_headers(TnpMLIRHeaders PRIVATE ${CMAKE_CURRENT_LIST_DIR}/mlir_headers.h)
target_compile_options(TnpMLIRHeaders PRIVATE "SHELL:-Xclang -fno-pch-timestamp")

# Gives `target` the precompiled headers, and those that tablegen writes.
function(tnp_use_mlir_headers target)
  target_precompile_headers(${target} REUSE_FROM TnpMLIRHeaders)
  target_include_directories(${target} SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
endfunction()

# Runs mlir-tblgen on `source` and appends the file that it writes to the list `outputs`.
function(tnp_tablegen outputs source output)
  set(path ${PROJECT_BINARY_DIR}/generated/${output})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${path}
    COMMAND ${LLVM_BIN_DIR}/mlir-tblgen ${ARGN} -I ${LLVM_INCLUDE_DIR}
      -I ${PROJECT_SOURCE_DIR}/dialects -I ${CMAKE_CURRENT_SOURCE_DIR}
      ${CMAKE_CURRENT_SOURCE_DIR}/${source}
      --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${source}
    DEPFILE ${path}.d
    COMMENT "Generating ${output}")
  set(${outputs} ${${outputs}} ${path} PARENT_SCOPE)
endfunction()
