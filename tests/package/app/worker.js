import * as modenet from "modenet";
import { train } from "./train.js";

train(modenet).then(postMessage, (error) => postMessage({ error: String(error) }));
