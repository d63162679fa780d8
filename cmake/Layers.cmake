# Defines tnp_add_layer, which makes the folder that calls it one layer of the library.

add_library(tnp_headers INTERFACE)
target_include_directories(tnp_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tnp_headers INTERFACE cxx_std_20)

# tnp_add_layer(<Name> SOURCES ... [EXPOSES <targets>] [USES <targets>])
#
# Each layer has an include root of its own, which holds nothing but a link to its folder. So
# `#include "Jit/Compile.h"` fails unless the including layer names Jit among the targets that it
# USES, or that one of those EXPOSES in its headers.
function(tnp_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;EXPOSES;USES")
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)

  add_library(Tnp${name} STATIC ${layer_SOURCES})
  target_include_directories(Tnp${name} PUBLIC ${root})
  target_link_libraries(Tnp${name} PUBLIC tnp_headers ${layer_EXPOSES} PRIVATE ${layer_USES})
endfunction()
