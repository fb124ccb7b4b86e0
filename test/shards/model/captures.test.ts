import test from 'ava';
import { statesOf } from '../../../cluster/answers/changes/history.js';
import { withCapture, withReplacedDom } from '../../../shards/model/captures.js';

// A visit is its response's digest, then its DOM's if it was rendered.
for (const { visits, kept, changedAtMs } of [
  { visits: 'aX aX aX aX aX', kept: 'aXaa', changedAtMs: [] },
  { visits: 'aX aX aY aY', kept: 'aXaaYa', changedAtMs: [25] },
  { visits: 'aX aY aX', kept: 'aXaYa', changedAtMs: [15, 25] },
  { visits: 'aX bX bY', kept: 'aXbXb', changedAtMs: [25] },
  { visits: 'aX a aY', kept: 'aXaa', changedAtMs: [25] },
  { visits: 'a aX aY', kept: 'aaXa', changedAtMs: [25] },
  { visits: 'aX b', kept: 'aXb', changedAtMs: [10] },
]) {
  test(`the visits ${visits} are kept as ${kept}`, (t) => {
    let record = {};
    for (const [at, [digest, shown]] of visits.split(' ').entries()) {
      const atMs = at * 10;
      const dom = shown && { digest: shown, status: 200, atMs: atMs + 5, isDom: true };
      const captures = withCapture(record.captures, { digest, status: 200, atMs });
      record = withReplacedDom(record, { captures, result: { rendered: { ofMs: atMs, dom } } });
    }
    t.is(record.captures.map(({ digest }) => digest).join(''), kept);
    const states = statesOf({ history: record.captures, rendered: record.result.rendered.dom });
    t.deepEqual(
      states.map(({ atMs }) => atMs),
      [0, ...changedAtMs],
    );
  });
}
