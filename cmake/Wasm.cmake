# Four builds of the core, {single, threaded} × {simd128, relaxed}. scripts/wasm.js picks what the package ships.

file(GLOB MODENET_GLUE_SOURCES CONFIGURE_DEPENDS bindings/embind/*.cpp)

# Visitors download the wasm, so all is compiled for size but the code that runs for each sample or element.
set(CMAKE_CXX_FLAGS_RELEASE "-DNDEBUG")
file(GLOB MODENET_KERNEL_SOURCES CONFIGURE_DEPENDS cpp/modenet/kernels/*.cpp)
set(MODENET_WARM_SOURCES
    core/thread_pool core/waiting dynamic/dynamic_model dynamic/fit/piece_run
    linalg/bidiagonal linalg/cholesky linalg/cholesky_blocks linalg/dense linalg/lq
    linalg/square_svd network/augmentation network/batch_optimizer network/learner network/loss network/online_rule network/runner
    online/field_forecaster online/observed_range ops/pass
    scaling/bulk scaling/scaling scaling/separable scaling/stream_window solve/eigenbasis
    solve/gradient_descent solve/preconditioned_adam teach/classifier teach/feature_bank teach/form teach/teaching
    tensor/completion tensor/splines
    tensor/tensor_product varying/evaluation varying/fit/normal_equations varying/fit/site_probe
    varying/fit/unknowns varying/varying_model)
list(TRANSFORM MODENET_WARM_SOURCES REPLACE ".+" "${PROJECT_SOURCE_DIR}/cpp/modenet/\\0.cpp")
list(REMOVE_ITEM MODENET_SOURCES ${MODENET_KERNEL_SOURCES} ${MODENET_WARM_SOURCES})
# Only the products gain from -O3.
list(FILTER MODENET_KERNEL_SOURCES EXCLUDE REGEX "/product.cpp$")

set(MODENET_LINK_OPTIONS
    -Oz -lembind --no-entry -Wno-version-check -Wno-pthreads-mem-growth
    -sMODULARIZE -sEXPORT_ES6 -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT
    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sINITIAL_MEMORY=8MB -sMEMORY_GROWTH_GEOMETRIC_STEP=0.1
    # Inlining every function that has one caller would make the file 1% larger once it is compressed.
    -sBINARYEN_EXTRA_PASSES=--traps-never-happen,--gufa,-Oz,--one-caller-inline-max-function-size=60
    # scripts/wasm.js sorts the functions by these names, and then drops them.
    --profiling-funcs
    # The default of 64 KB is small for Eigen.
    -sSTACK_SIZE=512KB
    # The loader reads the wasm and starts the workers, so the glue for the web serves Node too.
    -sENVIRONMENT=web,worker
    # -Oz would take TextDecoder for granted, and Jest's jsdom has none.
    -sTEXTDECODER=1
    -sINCOMING_MODULE_JS_API=instantiateWasm)

# Eigen vectorises only through the emulated SSE that -msse4.2 turns on.
set(MODENET_FLAGS_single -msimd128 -msse4.2 -fwasm-exceptions)
set(MODENET_FLAGS_threaded ${MODENET_FLAGS_single} -pthread)
set(MODENET_FLAGS_relaxed -mrelaxed-simd)
set(MODENET_LINK_OPTIONS_threaded -sPTHREAD_POOL_SIZE=Module.poolSize -sDEFAULT_PTHREAD_STACK_SIZE=512KB)

# Compiles the sources as one unit, which reads the standard headers once and not for each. Names in their anonymous
# namespaces must therefore differ.
function(modenet_add_objects name options)
  add_library(${name} OBJECT ${ARGN})
  modenet_configure(${name})
  target_compile_options(${name} PRIVATE ${options})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Links the rest of the core with these objects, as <folder>/<threading>.wasm and its glue.
function(modenet_add_module name threading folder)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE core-${threading} bindings-${threading} ${ARGN})
  target_link_options(${name} PRIVATE ${MODENET_FLAGS_${threading}} ${MODENET_LINK_OPTIONS}
                      ${MODENET_LINK_OPTIONS_${threading}})
  # The glue holds its own name. Under one name it comes out the same for both levels of SIMD, and is shipped once.
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${threading} RUNTIME_OUTPUT_DIRECTORY ${folder})
endfunction()

foreach(threading single threaded)
  set(flags ${MODENET_FLAGS_${threading}})
  modenet_add_objects(core-${threading} "${flags};-Oz;-flto" ${MODENET_SOURCES})
  modenet_add_objects(bindings-${threading} "${flags};-Oz;-flto" ${MODENET_GLUE_SOURCES})
  modenet_add_objects(warm-${threading} "${flags};-Os;-flto" ${MODENET_WARM_SOURCES})

  # Only the kernels differ between the two levels of SIMD.
  foreach(simd simd128 relaxed)
    set(build ${threading}-${simd})
    modenet_add_objects(products-${build} "${flags};-O3;${MODENET_FLAGS_${simd}}" cpp/modenet/kernels/product.cpp)
    modenet_add_objects(kernels-${build} "${flags};-O2;${MODENET_FLAGS_${simd}}" ${MODENET_KERNEL_SOURCES})
    modenet_add_module(${build} ${threading} ${simd} warm-${threading} products-${build} kernels-${build})
    # scripts/notices.js reads in this map which system libraries were linked.
    target_link_options(${build} PRIVATE -Wl,--Map=${build}.map)
  endforeach()
endforeach()

target_link_options(single-simd128 PRIVATE --emit-tsd=core.d.ts)
