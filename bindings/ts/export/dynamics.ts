import type { Dynamics } from "../varying/dynamic-types.js";

/** The length of one member's state; and where the present inputs stand among the network's, after all those states. */
export function layoutOf({ outputs, outputLags, hiddenStates, members }: Dynamics) {
  const order = outputs * outputLags + hiddenStates;
  return { order, firstInput: members * order, steps: members * (outputs + hiddenStates) };
}
