# Programs that embed tnp. This folder also builds by itself, against the installed package.
cmake_minimum_required(VERSION 3.25)
project(embedding LANGUAGES C CXX)

if(NOT TARGET tnp::tnp)
  find_package(tnp REQUIRED)
endif()
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)

add_executable(robot-arm robot_arm.cpp)
target_link_libraries(robot-arm PRIVATE tnp::tnp Eigen3::Eigen)

add_executable(option-server option_server.cpp)
target_link_libraries(option-server PRIVATE tnp::tnp Threads::Threads)

# One program writes an object file and a header while the build runs. Another, in C, links them.
add_executable(export-classifier export_classifier.cpp)
target_link_libraries(export-classifier PRIVATE tnp::tnp)
add_custom_command(OUTPUT classify.o classify.h COMMAND export-classifier classify
  DEPENDS export-classifier)
add_executable(call-classifier call_classifier.c classify.o classify.h)
target_include_directories(call-classifier SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(call-classifier PRIVATE m)
