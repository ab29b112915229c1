# The core as a static library, modenet::modenet, for add_subdirectory and for find_package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_package(Threads REQUIRED)
add_library(modenet STATIC ${MODENET_SOURCES})
add_library(modenet::modenet ALIAS modenet)
modenet_configure(modenet)
set_target_properties(modenet PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(modenet PUBLIC cxx_std_23)
target_link_libraries(modenet PUBLIC Threads::Threads)
target_include_directories(modenet INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/modenet)
install(TARGETS modenet EXPORT modenet-targets)
install(EXPORT modenet-targets NAMESPACE modenet:: DESTINATION ${package_folder})
# The two headers that include Eigen serve only the library's own sources, so its users need no Eigen.
install(DIRECTORY cpp/modenet TYPE INCLUDE FILES_MATCHING PATTERN *.h PATTERN eigen.h EXCLUDE PATTERN in_place.h EXCLUDE)
write_basic_package_version_file(modenet-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/modenet-config.cmake ${PROJECT_BINARY_DIR}/modenet-config-version.cmake
        DESTINATION ${package_folder})
