import * as modenet from "modenet";
import { train } from "../../../train.js";

export async function POST() {
  return Response.json(await train(modenet, { threads: 2 }));
}
