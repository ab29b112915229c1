# The sweep of tests/cpp, linked with the very objects of the kernels that are shipped. kernels.test.js runs it.
modenet_add_objects(sweep "${MODENET_FLAGS_single};-O1" product_sweep.cpp)
foreach(simd simd128 relaxed)
  add_executable(sweep-${simd})
  target_link_libraries(sweep-${simd} PRIVATE sweep products-single-${simd} kernels-single-${simd})
  target_link_options(sweep-${simd} PRIVATE ${MODENET_FLAGS_single} -O1 --no-entry -Wno-version-check -sEXPORT_ES6
                      -sENVIRONMENT=web -sSTACK_SIZE=512KB)
endforeach()
