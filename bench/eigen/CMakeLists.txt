# Builds of the core in which Eigen does one factorization in place of ours, for the `factorizations` suite.
# Each file here stands in for the one of its name in cpp/modenet/linalg, and is compiled as the kernels are.
# -ffp-contract=fast would let Eigen fuse its multiply-adds, but its Cholesky then gives wrong results in wasm.
foreach(factorization cholesky lq square_svd)
  set(others ${MODENET_WARM_SOURCES})
  list(FILTER others EXCLUDE REGEX "/linalg/${factorization}.cpp$")
  modenet_add_objects(without-${factorization} "${MODENET_FLAGS_threaded};-Os;-flto" ${others})
  foreach(simd simd128 relaxed)
    set(build eigen-${factorization}-${simd})
    modenet_add_objects(${build}-objects "${MODENET_FLAGS_threaded};-O3;${MODENET_FLAGS_${simd}}"
                        ${factorization}.cpp)
    modenet_add_module(${build} threaded ${build} without-${factorization} ${build}-objects
                       products-threaded-${simd} kernels-threaded-${simd})
  endforeach()
endforeach()
