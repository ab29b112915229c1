file(GLOB MODENET_TEST_SOURCES CONFIGURE_DEPENDS *.cpp)
add_executable(modenet_tests ${MODENET_TEST_SOURCES})
modenet_configure(modenet_tests)
target_link_libraries(modenet_tests PRIVATE modenet::modenet GTest::gtest_main)
# The tests' own loops are short, and compile much faster this way.
target_compile_options(modenet_tests PRIVATE -O1)

include(GoogleTest)
# A test that hangs fails.
gtest_discover_tests(modenet_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

# A sanitized library links only into a sanitized program.
if(NOT MODENET_SANITIZE)
  add_test(NAME InstalledPackage.BuildsTheExample
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DEXAMPLE=${PROJECT_SOURCE_DIR}/examples/cpp
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -DGENERATOR=${CMAKE_GENERATOR}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/installed_package.cmake)
endif()
