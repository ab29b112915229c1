cmake_minimum_required(VERSION 3.24)
project(modenet LANGUAGES CXX)

set(MODENET_LIBRARIES "" CACHE PATH "A prefix that holds Eigen and GoogleTest")
set(MODENET_SANITIZE "" CACHE STRING "Native sanitizers, such as address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Dependencies.cmake)

file(GLOB_RECURSE MODENET_SOURCES CONFIGURE_DEPENDS cpp/modenet/*.cpp)

function(modenet_add_library name)
  add_library(${name} ${ARGN})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/cpp")
  target_link_libraries(${name} PUBLIC Eigen3::Eigen)
  target_compile_definitions(${name} PUBLIC EIGEN_NO_IO EIGEN_DONT_PARALLELIZE)
  # The compiler must not fuse multiply-adds by itself: the kernels choose where they are fused.
  target_compile_options(${name} PUBLIC -Wall -Wextra -Wno-missing-field-initializers -fno-math-errno
                                        -ffp-contract=off)
  # GCC sees uninitialised packets inside Eigen where there are none.
  target_compile_options(${name} PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endfunction()

if(EMSCRIPTEN)
  include(cmake/Wasm.cmake)
else()
  if(MODENET_SANITIZE)
    add_compile_options(-fsanitize=${MODENET_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
    add_link_options(-fsanitize=${MODENET_SANITIZE})
  endif()
  find_package(Threads REQUIRED)
  modenet_add_library(modenet STATIC ${MODENET_SOURCES})
  target_link_libraries(modenet PUBLIC Threads::Threads)
  if(PROJECT_IS_TOP_LEVEL)
    enable_testing()
    add_subdirectory(tests/cpp)
  endif()
endif()
