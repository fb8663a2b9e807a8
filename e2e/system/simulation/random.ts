import { hash } from 'node:crypto';

export function seededRandom(seed) {
  let draws = 0;
  const fraction = () => hash('sha256', `${seed} ${draws++}`, 'buffer').readUIntBE(0, 6) / 2 ** 48;
  const between = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  return {
    between,
    chance: (probability) => fraction() < probability,
    pick: (items) => items[between(0, items.length - 1)],
    /** Picks from `[weight, item]` pairs. */
    weighted(choices) {
      let rest = fraction() * choices.reduce((sum, [weight]) => sum + weight, 0);
      for (const [weight, item] of choices) {
        rest -= weight;
        if (rest < 0) return item;
      }
    },
  };
}
