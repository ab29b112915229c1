# Installed copies are used where there are any; otherwise the pinned releases are downloaded.
include(FetchContent)

if(NOT MODENET_LIBRARIES)
  # What `npm test` has fetched serves a plain CMake build too.
  file(GLOB MODENET_LIBRARIES "$ENV{HOME}/.cache/modenet/libraries-*")
endif()

find_package(Eigen3 QUIET CONFIG HINTS ${MODENET_LIBRARIES} NO_CMAKE_FIND_ROOT_PATH)
# Eigen 3.4 includes MMX headers along with SSE, and Emscripten has none.
if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4 OR (EMSCRIPTEN AND Eigen3_VERSION VERSION_LESS 5))
  # Only the headers are needed, so Eigen's own build is skipped by naming a folder that has none.
  FetchContent_Declare(eigen GIT_REPOSITORY https://gitlab.com/libeigen/eigen.git GIT_TAG 5.0.1 GIT_SHALLOW ON
                       SOURCE_SUBDIR Eigen/src)
  FetchContent_MakeAvailable(eigen)
  set(MODENET_EIGEN_HEADERS "${eigen_SOURCE_DIR}")
else()
  get_target_property(MODENET_EIGEN_HEADERS Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
endif()

if(MODENET_TESTS AND NOT EMSCRIPTEN)
  # The system's copy comes first, since it was built with the system's compiler.
  find_package(GTest QUIET CONFIG NO_SYSTEM_ENVIRONMENT_PATH PATHS ${MODENET_LIBRARIES})
  if(NOT GTest_FOUND)
    set(INSTALL_GTEST OFF)
    FetchContent_Declare(googletest GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG v1.18.0
                         GIT_SHALLOW ON)
    FetchContent_MakeAvailable(googletest)
  endif()
endif()
