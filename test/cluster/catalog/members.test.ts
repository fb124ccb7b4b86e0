import test from 'ava';
import { enrol } from '../../../cluster/catalog/members.js';
import { newState } from '../../../cluster/catalog/state.js';
import { forgotten } from '../../../cluster/catalog/steering.js';

test('a crawl whose only shard is forgotten is no longer finished', (t) => {
  const beat: any = { id: 'a', address: 'a:1', disk: 'a-1', disks: ['a-1'] };
  const finished = { ...enrol(newState('crawl', 'list', 0), beat), ended: {} };
  t.is(forgotten(finished, 'a').ended, undefined);
});
