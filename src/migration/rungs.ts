const DEFAULT_ATTEMPTS = 3;
const MAX_STRONG_ATTEMPTS = 2;

/** Who makes each attempt. The last of several agents is the strong one, and has the last two attempts at most. */
export function rungsOf<Agent>(agents: readonly Agent[], attempts = DEFAULT_ATTEMPTS): Agent[] {
  const cheap = agents.length > 1 ? agents.slice(0, -1) : agents;
  const wanted = Math.min(MAX_STRONG_ATTEMPTS, Math.max(attempts - cheap.length, 1));
  const strong = agents.length > 1 && attempts > 1 ? wanted : 0;
  const slots = attempts - strong;
  const indexOf = (rung: number): number =>
    rung >= slots ? agents.length - 1 : Math.floor((rung * Math.min(cheap.length, slots)) / slots);
  return Array.from({ length: attempts }, (_, rung) => agents[indexOf(rung)] ?? []).flat() as Agent[];
}
