import { availableParallelism } from "node:os";
import path from "node:path";
import { root, run } from "./process.js";
import { nativeToolchain } from "./toolchain.js";

/**
 * Builds the core natively and runs GoogleTest.
 * @param {string} [sanitizers] as for -fsanitize
 */
export function testNatively(sanitizers = "") {
  const { env, cmakeFlags } = nativeToolchain();
  const folder = path.join(root, "build", ["native", ...sanitizers.split(",")].filter(Boolean).join("-"));
  const jobs = String(availableParallelism());
  // Debug keeps Eigen's assertions, and the sanitizers' own flags add some optimisation.
  const type = sanitizers ? "Debug" : "Release";
  run(
    "cmake",
    ["-S", root, "-B", folder, `-DCMAKE_BUILD_TYPE=${type}`, `-DMODENET_SANITIZE=${sanitizers}`, ...cmakeFlags],
    { env },
  );
  run("cmake", ["--build", folder, "--parallel", jobs], { env });
  run("ctest", ["--test-dir", folder, "--output-on-failure", "--no-tests=error", "--parallel", jobs], {
    env,
  });
}
