import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { scratchDir } from '../../../support/scratch.js';
import { startShoal, until } from '../../../support/shoal.js';

/** A server whose every answer is checked against its own OpenAPI document. */
export const startServe = (t, ...flags) => serveIn(t, join(scratchDir(t), 'crawl'), ...flags);

export async function serveIn(t, dir, ...flags) {
  const { child, done } = startShoal(['serve', '--dir', dir, '--listen', '127.0.0.1:0', '--json', ...flags]);
  const stop = () => {
    child.kill();
    return done;
  };
  t.teardown(stop);
  const { url, link } = JSON.parse((await once(child.stdout, 'data'))[0]);
  const token = readFileSync(join(dir, 'token'), 'utf8').trim();
  t.is(link, `${url}/#token=${token}`);
  const document = await (await fetch(`${url}/openapi.json`)).json();
  const ajv = addFormats(new Ajv({ strict: false })).addSchema(document, 'api');
  const unseen = new Set(
    Object.entries(document.paths)
      .filter(([path]) => !path.startsWith('/crawls'))
      .flatMap(([path, item]) => Object.keys(item).map((method) => `${method} ${path}`)),
  );

  async function call(method, target, body?) {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(url + target, {
      method: method.toUpperCase(),
      headers,
      body: body && JSON.stringify(body),
    });
    const [path] = target.replace(/^\/crawls\/[^/?]+/, '/crawls/{id}').split('?');
    const [type] = response.headers.get('content-type').split(';');
    const value = type.endsWith('json') ? await response.json() : await response.text();
    const steps = ['paths', path, method, 'responses', response.ok ? '200' : 'default', 'content', type, 'schema'];
    const validate = ajv.getSchema(`api#/${steps.map((step) => step.replaceAll('/', '~1')).join('/')}`);
    t.true(validate(value), `${target}: ${ajv.errorsText(validate.errors)}`);
    if (response.ok) unseen.delete(`${method} ${path}`);
    return value;
  }
  const get = (target) => call('get', target);
  async function all(target) {
    const items = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await get(`${target}&cursor=${cursor}`);
      items.push(...page.items);
      cursor = page.next;
    }
    return items;
  }
  const finished = (prefix = '') =>
    until(
      async () =>
        (await (await fetch(`${url}${prefix}/status`, { headers: { authorization: `Bearer ${token}` } })).json())
          .state === 'finished',
    );
  return { dir, url, link, token, document, unseen, call, get, all, finished, stop, child };
}
