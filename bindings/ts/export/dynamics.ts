import type { Dynamics } from "../varying/dynamic-types.js";

/**
 * The length of one member's state; where the present inputs stand among the network's, after all those states; and
 * how many members are averaged. From four on, the highest and the lowest are not.
 */
export function layoutOf({ outputs, outputLags, hiddenStates, members }: Dynamics) {
  const order = outputs * outputLags + hiddenStates;
  return {
    order,
    firstInput: members * order,
    steps: members * (outputs + hiddenStates),
    averaged: members >= 4 ? members - 2 : members,
  };
}
