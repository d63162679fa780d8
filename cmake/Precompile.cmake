# Defines tnp_precompile. Parsing headers is most of a file's compile and lint time.

# Gives `target` one parsed copy of the standard library's headers, and of those that follow.
function(tnp_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <any> <array> <atomic> <complex> <functional>
    <map> <memory> <mutex> <optional> <ranges> <sstream> <unordered_map> <variant> <vector> ${ARGN})
  target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endfunction()
