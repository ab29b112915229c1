import * as modenet from "modenet";
import * as io from "modenet/io";
import * as onnx from "modenet/onnx";
import suite from "./suite.cjs";

suite({ test, expect }, modenet, io, onnx);
