import test from 'ava';
import { readable } from '../../../../cluster/serve/dashboard/browser/readable.js';

test('accents are shown as letters, and nothing that could disguise a URL is unescaped', (t) => {
  t.is(readable('It links to http://a.test/cr%C3%A8me?q=%E6%9D%B1.'), 'It links to http://a.test/crème?q=東.');
  for (const kept of ['%2F', '%20', '%E2%80%AE', '%E2%88%95', '%E3%85%A4', '%C7%83', '%C0%AF', '%C3', '%D7%90'])
    t.is(readable(`http://a.test/a${kept}b`), `http://a.test/a${kept}b`);
});
