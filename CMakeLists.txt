cmake_minimum_required(VERSION 4.4)
project(modenet VERSION 0.1.0 LANGUAGES CXX)

set(MODENET_LIBRARIES "" CACHE PATH "A prefix that holds Eigen and GoogleTest")
set(MODENET_SANITIZE "" CACHE STRING "Native sanitizers, such as address,undefined or thread")
option(MODENET_TESTS "Build the native tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "modenet needs GCC 16 or later, and this is GCC ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

include(cmake/Dependencies.cmake)

file(GLOB_RECURSE MODENET_SOURCES CONFIGURE_DEPENDS cpp/modenet/*.cpp)

# The project's own compiler settings. They are private, so that none reaches a program that links the library.
function(modenet_configure target)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/cpp")
  target_include_directories(${target} SYSTEM PRIVATE ${MODENET_EIGEN_HEADERS})
  target_compile_definitions(${target} PRIVATE EIGEN_NO_IO EIGEN_DONT_PARALLELIZE)
  # The compiler must not fuse multiply-adds by itself: the kernels choose where they are fused.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -fno-math-errno
                                           -ffp-contract=off)
  # GCC sees uninitialised packets inside Eigen where there are none.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endfunction()

if(EMSCRIPTEN)
  include(cmake/Wasm.cmake)
  add_subdirectory(tests/wasm EXCLUDE_FROM_ALL)
  add_subdirectory(bench/eigen EXCLUDE_FROM_ALL)
else()
  if(MODENET_SANITIZE)
    add_compile_options(-fsanitize=${MODENET_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
    add_link_options(-fsanitize=${MODENET_SANITIZE})
  endif()
  include(cmake/Native.cmake)
  if(MODENET_TESTS)
    enable_testing()
    add_subdirectory(tests/cpp)
  endif()
endif()
