tnp_add_layer(Runtime SOURCES Host.cpp Memory.cpp Threads.cpp EXPOSES TnpCore USES Threads::Threads)
