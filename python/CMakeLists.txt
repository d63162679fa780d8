find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# build/python/tnp is the package as it is installed, with links to the Python sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/tnp)
file(GLOB_RECURSE old_links ${package}/*.py)
file(REMOVE ${old_links} ${package}/py.typed)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tnp tnp/*.py tnp/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tnp/${source} ${package}/${source} SYMBOLIC)
endforeach()

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/tnp/*.h)
add_custom_command(OUTPUT Docstrings.inc
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/bindings/docstrings.py Docstrings.inc ${headers}
  DEPENDS bindings/docstrings.py ${headers})

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp bindings/Guards/*.cpp)
# The domain keeps nanobind's types apart from those of other modules, since tnp adds to them.
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN tnp ${bindings} Docstrings.inc)
target_include_directories(_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(_core PRIVATE tnp::tnp)
target_sources(_core PRIVATE ${PROJECT_SOURCE_DIR}/lib/Runtime/Process/PythonExit.cpp)
target_link_options(_core PRIVATE LINKER:--wrap=__gxx_personality_v0)
tnp_precompile(_core <nanobind/nanobind.h> <tnp/tnp.h>)
target_compile_definitions(_core PRIVATE TNP_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

nanobind_add_stub(tnp-python
  MODULE tnp._core
  OUTPUT ${package}/_core.pyi
  PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR}
  PATTERN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/bindings/stub_patterns.txt
  INCLUDE_PRIVATE
  DEPENDS _core bindings/stub_patterns.txt)

install(TARGETS _core tnp LIBRARY DESTINATION tnp COMPONENT python EXCLUDE_FROM_ALL NAMELINK_SKIP)
# libtnp.so loads it by name, so auditwheel would miss it.
find_library(SLEEF_LIBRARY libsleef.so.3 REQUIRED)
file(REAL_PATH ${SLEEF_LIBRARY} sleef)
install(FILES ${sleef} RENAME libsleef.so.3 DESTINATION tnp COMPONENT python EXCLUDE_FROM_ALL)
set_target_properties(tnp PROPERTIES INSTALL_RPATH $ORIGIN)
# The notices of what libtnp.so holds, and of the libraries that a wheel brings along.
foreach(debian llvm-22-dev libbz2-1.0 libhwy1 libsleef3 libssl3 libzip4 libzstd1)
  file(REAL_PATH /usr/share/doc/${debian}/copyright notice)
  install(FILES ${notice} RENAME ${debian}.txt DESTINATION tnp/licenses
    COMPONENT python EXCLUDE_FROM_ALL OPTIONAL)
endforeach()
install(FILES ${package}/_core.pyi DESTINATION tnp COMPONENT python EXCLUDE_FROM_ALL)

if(BUILD_TESTING)
  # The table, the sweeps over it and the tests of cost each take minutes, so they run side by side.
  set(pytest ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider)
  set(table test_table.py)
  set(open test_table_open.py)
  set(sweeps test_bools.py test_higher_derivatives.py test_lent_memory.py test_table_arguments.py
    test_table_transformations.py)
  set(cost test_indexing_cost.py test_linalg_scaling.py test_peak_memory.py
    test_scaling_of_programs.py test_scaling_with_views.py test_transformed_cost.py)
  set(others gpu stand_in ${table} ${open} ${sweeps} ${cost})
  list(TRANSFORM others PREPEND --ignore=python/tests/)
  add_test(NAME Python COMMAND ${pytest} ${others})
  foreach(group table open sweeps cost)
    list(TRANSFORM ${group} PREPEND python/tests/)
    add_test(NAME Python.${group} COMMAND ${pytest} ${${group}})
  endforeach()
  set_tests_properties(Python Python.table Python.open Python.sweeps Python.cost PROPERTIES
    COST 200 TIMEOUT 1800 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};TNP_CACHE_DIR=;TNP_VERIFY_IR=1")

  foreach(suite api calls gpu random stand_in table transformations)
    add_test(NAME GPU.${suite}
      COMMAND ${PROJECT_SOURCE_DIR}/tools/gpu/test ${PROJECT_BINARY_DIR} ${Python_EXECUTABLE} ${suite})
    set_tests_properties(GPU.${suite} PROPERTIES COST 150)
    if(NOT NVCC)
      set_tests_properties(GPU.${suite} PROPERTIES SKIP_RETURN_CODE 77)
    endif()
  endforeach()
  set_tests_properties(GPU.table PROPERTIES COST 400 TIMEOUT 1800)
endif()
