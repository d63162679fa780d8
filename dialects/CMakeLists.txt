add_subdirectory(NDArray)
add_subdirectory(Ordered)
