import { init } from "modenet";

await init({ threads: 2 });
