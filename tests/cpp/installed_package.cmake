# Installs the library, and builds and runs the example against that copy alone.
set(scratch ${BUILD}/installed-package)
file(REMOVE_RECURSE ${scratch})
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch}/prefix)
run(${CMAKE_COMMAND} -S ${EXAMPLE} -B ${scratch}/build -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER}
    -DCMAKE_CXX_FLAGS= -DCMAKE_PREFIX_PATH=${scratch}/prefix -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
run(${CMAKE_COMMAND} --build ${scratch}/build)

file(READ ${scratch}/build/compile_commands.json commands)
string(JSON command GET ${commands} 0 command)
if(command MATCHES " -W| -DEIGEN|-ffp-contract|-fno-math-errno")
  message(FATAL_ERROR "The library's own setting '${CMAKE_MATCH_0}' reaches its users: ${command}")
endif()

execute_process(COMMAND ${scratch}/build/motor OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(NOT output MATCHES "^predicted 145\\.[6-9][0-9]*, true 145\\.8")
  message(FATAL_ERROR "The example printed: ${output}")
endif()
