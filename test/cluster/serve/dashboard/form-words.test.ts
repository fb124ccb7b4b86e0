import test from 'ava';
import { inFormWords } from '../../../../cluster/serve/dashboard/browser/form-words.js';
import { addressesIn } from '../../../../cluster/serve/dashboard/browser/typed-addresses.js';
import { WORDING, WORDING_AROUND } from '../../../../src/reasons/table.js';

test('no reason names a flag or a command once it is in the words of the form', (t) => {
  const sentences = Object.values(WORDING).map((word) => (word as (...parts: unknown[]) => string)('7', '7', '7'));
  const around = sentences.map((cause) => WORDING_AROUND['host-given-up'](cause));
  const left = [...sentences, ...around].map(inFormWords).filter((text) => /--[a-z]|shoal (policy|recrawl)/.test(text));
  t.deepEqual(left, []);
  t.is(inFormWords(WORDING['max-depth'](2)), 'It is deeper than “Most links deep” (2). Raise that to fetch it.');
});

test('addresses are parted as people write them', (t) => {
  const cases: Record<string, string[]> = {
    'http://a.test/, http://b.test/': ['http://a.test/', 'http://b.test/'],
    'a.test/,b.test/': ['a.test/', 'b.test/'],
    ' a.test b.test;\n\n“c.test” ': ['a.test', 'b.test', 'c.test'],
    'http://a.test/annual report.pdf': ['http://a.test/annual report.pdf'],
    'http://a.test/map/1,2?u=x,http://b.test': ['http://a.test/map/1,2?u=x,http://b.test'],
  };
  for (const [typed, addresses] of Object.entries(cases)) t.deepEqual(addressesIn(typed), addresses, typed);
  t.throws(() => addressesIn('my site.test'), { message: /“my” is not an address/ });
});
