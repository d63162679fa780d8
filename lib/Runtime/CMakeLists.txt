tnp_add_layer(Runtime SOURCES Blocking.cpp Host.cpp Memory.cpp Threads.cpp
  EXPOSES TnpCore USES Threads::Threads)
