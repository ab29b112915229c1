require("./suite.cjs")({ test, expect }, require("modenet"), require("modenet/io"), require("modenet/onnx"));
