add_subdirectory(NDArray)
