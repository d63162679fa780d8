find_library(HIGHWAY_SORT_LIBRARY hwy_contrib REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# It belongs to the Python module.
list(FILTER sources EXCLUDE REGEX /Process/PythonExit.cpp$)
tnp_add_layer(Runtime SOURCES ${sources}
  EXPOSES TnpCore USES Threads::Threads ${HIGHWAY_SORT_LIBRARY} ${CMAKE_DL_LIBS})
tnp_precompile(TnpRuntime)
