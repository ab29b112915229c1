cmake_minimum_required(VERSION 4.4)
project(motor LANGUAGES CXX)

find_package(modenet 0.1 REQUIRED)
add_executable(motor motor.cpp)
target_link_libraries(motor PRIVATE modenet::modenet)
