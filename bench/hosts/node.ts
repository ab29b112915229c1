import { readFile } from "node:fs/promises";
import { files } from "../tasks/files.js";
import * as tasks from "../tasks/index.js";

files.read = (path) => readFile(path);

process.on("message", async ({ name, args }: { name: keyof typeof tasks; args: unknown[] }) => {
  process.send?.({ result: await (tasks[name] as (...args: unknown[]) => unknown)(...args) });
});
