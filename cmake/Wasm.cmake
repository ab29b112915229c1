# Four builds of the core, {single, threaded} × {simd128, relaxed}. scripts/wasm.js picks what the package ships.

file(GLOB MODENET_GLUE_SOURCES CONFIGURE_DEPENDS bindings/embind/*.cpp)

# Visitors download the wasm, so all is compiled for size but the code that runs for each sample or element.
set(CMAKE_CXX_FLAGS_RELEASE "-DNDEBUG")
file(GLOB MODENET_KERNEL_SOURCES CONFIGURE_DEPENDS cpp/modenet/kernels/*.cpp)
set(MODENET_WARM_SOURCES
    core/thread_pool core/waiting linalg/bidiagonal linalg/cholesky linalg/lq linalg/square_svd
    network/batch_optimizer network/field_forecaster network/learner network/loss network/observed_range
    network/online_rule network/pass network/runner scaling/bulk scaling/scaling scaling/separable
    scaling/stream_window
    tensor/splines varying/normal_equations varying/site_probe varying/unknowns varying/varying_model)
list(TRANSFORM MODENET_WARM_SOURCES REPLACE ".+" "cpp/modenet/\\0.cpp")
set_source_files_properties(${MODENET_WARM_SOURCES} PROPERTIES COMPILE_OPTIONS -Os SKIP_PRECOMPILE_HEADERS ON)

set(MODENET_LINK_OPTIONS
    -Oz -lembind --no-entry -Wno-version-check -Wno-pthreads-mem-growth
    -sMODULARIZE -sEXPORT_ES6 -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT
    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sINITIAL_MEMORY=8MB -sMEMORY_GROWTH_GEOMETRIC_STEP=0.1
    -sBINARYEN_EXTRA_PASSES=--traps-never-happen,--gufa,-Oz
    # scripts/wasm.js sorts the functions by these names, and then drops them.
    --profiling-funcs
    # The default of 64 KB is small for Eigen.
    -sSTACK_SIZE=512KB
    # The loader reads the wasm and starts the workers, so the glue for the web serves Node too.
    -sENVIRONMENT=web,worker
    # -Oz would take TextDecoder for granted, and Jest's jsdom has none.
    -sTEXTDECODER=1
    -sINCOMING_MODULE_JS_API=instantiateWasm)

list(REMOVE_ITEM MODENET_SOURCES ${MODENET_KERNEL_SOURCES})

foreach(threading single threaded)
  # Eigen vectorises only through the emulated SSE that -msse4.2 turns on.
  set(flags -msimd128 -msse4.2 -fwasm-exceptions)
  set(link_options ${MODENET_LINK_OPTIONS})
  if(threading STREQUAL threaded)
    list(APPEND flags -pthread)
    list(APPEND link_options -sPTHREAD_POOL_SIZE=Module.poolSize -sDEFAULT_PTHREAD_STACK_SIZE=512KB)
  endif()

  # Only the kernels differ between the two levels of SIMD.
  modenet_add_library(core-${threading} OBJECT ${MODENET_SOURCES} ${MODENET_GLUE_SOURCES})
  target_compile_options(core-${threading} PRIVATE ${flags} -Oz -flto)
  target_link_options(core-${threading} PUBLIC ${flags} ${link_options})
  target_precompile_headers(core-${threading} PRIVATE <algorithm> <array> <cmath> <functional> <memory> <numeric>
                            <optional> <span> <string> <thread> <variant> <vector> <emscripten/bind.h>)

  foreach(simd simd128 relaxed)
    set(build ${threading}-${simd})
    modenet_add_library(kernels-${build} OBJECT ${MODENET_KERNEL_SOURCES})
    target_compile_options(kernels-${build} PRIVATE ${flags} -O3)
    if(simd STREQUAL relaxed)
      target_compile_options(kernels-${build} PRIVATE -mrelaxed-simd)
    endif()

    add_executable(${build})
    target_link_libraries(${build} PRIVATE core-${threading} kernels-${build})
    # The glue holds its own name. Under one name it comes out the same for both levels of SIMD, and is shipped once.
    set_target_properties(${build} PROPERTIES OUTPUT_NAME ${threading} RUNTIME_OUTPUT_DIRECTORY ${simd})
    # scripts/notices.js reads in this map which system libraries were linked.
    target_link_options(${build} PRIVATE -Wl,--Map=${build}.map)
  endforeach()
endforeach()

target_link_options(single-simd128 PRIVATE --emit-tsd=core.d.ts)
