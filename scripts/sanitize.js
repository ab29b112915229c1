import { testNatively } from "./native.js";

testNatively("address,undefined");
testNatively("thread", "ThreadPool|Supply|Prediction|Training|Cholesky|Lq|SquareSvd|Hosvd.ModeProduct|Varying");
