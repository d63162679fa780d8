add_subdirectory(NDArray)
add_subdirectory(Ordered)
add_subdirectory(RuntimeCalls)
add_subdirectory(Kernel)
