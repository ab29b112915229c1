import type { Ranks } from "./types.js";

const maxChoices = 64;

/** Every combination of ranks up to the highest of any layer; of too many, those that rise evenly on all axes. */
export function rankChoices(ranksOfLayers: number[][]): number[][] {
  const highest = (ranksOfLayers[0] ?? []).map((_, axis) =>
    Math.max(...ranksOfLayers.map((ranks) => ranks[axis] ?? 1)),
  );
  if (highest.reduce((a, b) => a * b) > maxChoices) {
    return Array.from({ length: Math.min(maxChoices, Math.max(...highest)) }, (_, i) =>
      highest.map((rank) => Math.min(rank, i + 1)),
    );
  }
  return highest.reduce<number[][]>(
    (choices, rank) => choices.flatMap((start) => Array.from({ length: rank }, (_, i) => [...start, i + 1])),
    [[]],
  );
}

export function copyRanks(ranks: Ranks): Ranks {
  return Array.isArray(ranks) ? (ranks.map(copyRanks) as Ranks) : ranks;
}
