import { testNatively } from "./native.js";

testNatively("address,undefined");
testNatively("thread", "ThreadPool|Training|Cholesky|Hosvd.ModeProduct|Varying");
