import * as tasks from "../tasks/index.js";

const byName = new Map(Object.entries(tasks));

export type Call = (name: string, args: unknown[]) => Promise<unknown>;

export const dispatch: Call = async (name, args) => (byName.get(name) as (...args: unknown[]) => unknown)(...args);
