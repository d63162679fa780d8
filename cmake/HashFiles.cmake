# Script: writes OUTPUT, a header that defines one hash of SALT and the contents of FILES.
set(hashes ${SALT})
foreach(path IN LISTS FILES)
  file(SHA256 ${path} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash ${hashes})
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "#define TNP_COMPILER_HASH \"${hash}\"\n")
