import test from 'ava';
import { ByteArena } from '../../../src/base/byte-arena.js';
import { seededRandom } from '../../support/random.js';

test('what an arena holds stays as it is, while others are filled and released', (t) => {
  const { below, pick } = seededRandom(1);
  const fill = () => {
    const arena = new ByteArena();
    const held = Array.from({ length: 12 }, () => {
      const bytes = Buffer.alloc(pick([0, 1, below(400_000), 1024 * 1024, 1024 * 1024 + 1]), below(256));
      if (below(2) === 0) return [arena.keep(['né 🐟', bytes]), Buffer.concat([Buffer.from('né 🐟'), bytes])] as const;
      const room = arena.allocate(bytes.length);
      bytes.copy(room);
      return [room, bytes] as const;
    });
    return { arena, held };
  };
  let earlier = fill();
  for (let round = 0; round < 10; round++) {
    const later = fill();
    t.true(earlier.held.every(([kept, wanted]) => kept.equals(wanted)));
    earlier.arena.release();
    earlier = later;
  }
});
