import { readFile } from "node:fs/promises";
import { files } from "../tasks/files.js";
import { dispatch } from "./dispatch.js";

files.read = (path) => readFile(path);

process.on("message", async ({ name, args }: { name: string; args: unknown[] }) => {
  process.send?.({ result: await dispatch(name, args) });
});
