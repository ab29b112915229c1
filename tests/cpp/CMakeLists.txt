file(GLOB MODENET_TEST_SOURCES CONFIGURE_DEPENDS *.cpp)
add_executable(modenet_tests ${MODENET_TEST_SOURCES})
target_link_libraries(modenet_tests PRIVATE modenet GTest::gtest_main)
# The tests' own loops are short, and compile much faster this way.
target_compile_options(modenet_tests PRIVATE -O1)

include(GoogleTest)
gtest_discover_tests(modenet_tests DISCOVERY_MODE PRE_TEST)
