import { testNatively } from "./native.js";

testNatively("address,undefined");
testNatively("thread");
