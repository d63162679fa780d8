find_library(HIGHWAY_SORT_LIBRARY hwy_contrib REQUIRED)

tnp_add_layer(Runtime
  SOURCES Blocking.cpp Device.cpp Host.cpp Memory.cpp Scalars.cpp Sort.cpp Stopwatch.cpp Threads.cpp
  EXPOSES TnpCore USES Threads::Threads ${HIGHWAY_SORT_LIBRARY})
