// `make test-spark`: crawls a site with planted faults, and holds what examples/spark makes of its data set, on two
// executors, to shoal's own answers.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { ExecutionContext } from 'ava';
import { ISSUE_KINDS } from '../../cluster/answers/report/rules.js';
import { packageFile } from '../../src/base/package-file.js';
import { makeAuthority, makeCertificate } from '../support/certificates.js';
import { scratchDir } from '../support/scratch.js';
import { shoal } from '../support/shoal.js';
import { startSite } from '../support/site.js';
import { MAX_DEPTH, page, plantedSite } from './site.js';

const MAX_RANK_ERROR = 1e-6;
const TOOLS = packageFile('.tools/spark');
// Two executors of one core, each a process of its own. The rest only makes a small job quick.
const SETTINGS = {
  'spark.master': 'local-cluster[2,1,1024]',
  'spark.cores.max': '2',
  'spark.scheduler.minRegisteredResourcesRatio': '1',
  'spark.ui.enabled': 'false',
  'spark.sql.shuffle.partitions': '2',
  'spark.sql.adaptive.enabled': 'false',
  'spark.sql.codegen.wholeStage': 'false',
  'spark.locality.wait': '0',
  'spark.driver.extraJavaOptions': '-XX:TieredStopAtLevel=1',
  'spark.executor.extraJavaOptions': '-XX:TieredStopAtLevel=1',
  'spark.log.level': 'INFO',
};

const teardowns: (() => unknown)[] = [];
const t = { teardown: (end: () => unknown) => void teardowns.push(end) } as ExecutionContext;
const rowsOf = (lines: string) => lines.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));

async function run(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await shoal(...args);
  assert.equal(code, 0, stderr);
  return stdout;
}

async function crawl(scratch: string, dir: string): Promise<void> {
  const site = await startSite(
    t,
    plantedSite(() => site.origin),
  );
  const issuer = makeAuthority('test authority');
  writeFileSync(join(scratch, 'ca.pem'), issuer.cert);
  const secure = createServer(makeCertificate(['127.0.0.1'], { issuer }), ({ url }, response) => {
    const body = page('secure', { more: `<img alt="" src="${site.url('/lost.png')}">` });
    response.writeHead(url === '/' ? 200 : 404, { 'content-type': 'text/html' }).end(body);
  });
  await once(secure.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => secure.close());
  const seeds = [site.url(), `https://127.0.0.1:${(secure.address() as AddressInfo).port}/`];
  const settings = ['--assets', 'all', '--max-depth', `${MAX_DEPTH}`, '--ca', join(scratch, 'ca.pem')];
  await run('crawl', ...seeds, ...settings, '--dir', dir);
}

/** Gives the number of tasks that each executor finished. */
async function submit(scratch: string, ...args: string[]): Promise<Map<string, number>> {
  const env = {
    PATH: `${TOOLS}/bin:${process.env.PATH}`,
    HOME: scratch,
    JAVA_HOME: `${TOOLS}/lib/jvm`,
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_LOCAL_HOSTNAME: 'localhost',
    SPARK_LOCAL_DIRS: scratch,
    PYTHONDONTWRITEBYTECODE: '1',
  };
  const settings = Object.entries(SETTINGS).flatMap(([name, value]) => ['--conf', `${name}=${value}`]);
  const words = [...settings, packageFile('examples/spark/main.py'), ...args];
  const child = spawn(`${TOOLS}/bin/spark-submit`, words, { env, cwd: scratch });
  const [out, log, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  assert.equal(code, 0, `${log.replace(/^.* INFO .*\n/gm, '').slice(-4000)}${out.slice(0, 4000)}`);
  const tasks = new Map<string, number>();
  for (const [, id] of log.matchAll(/Finished task .*\(executor (\d+)\)/g)) tasks.set(id, (tasks.get(id) ?? 0) + 1);
  return tasks;
}

try {
  const scratch = scratchDir(t);
  const [dir, lake, out] = ['crawl', 'lake', 'out'].map((name) => join(scratch, name));
  await crawl(scratch, dir);
  const ranks = rowsOf(await run('rank', '--json', '--dir', dir));
  const issues = rowsOf(await run('export', '--table', 'issues', '--dir', dir));
  const unplanted = ISSUE_KINDS.filter((kind) => !issues.some((issue) => issue.kind === kind));
  assert.deepEqual(unplanted, [], `test/spark/site.ts needs a fault of each kind. It lacks: ${unplanted}`);

  await run('export', '--format', 'tables', '--out', lake, '--dir', dir);
  // These hold shoal's own ranks and issues, which Spark must do without.
  const { tables } = JSON.parse(readFileSync(join(lake, 'manifest.json'), 'utf8'));
  for (const name of ['pages', 'issues']) rmSync(join(lake, tables[name].path), { recursive: true });

  console.error('Running Spark, which takes a few minutes…');
  const tasks = await submit(scratch, lake, out);
  const resultOf = (name: string) =>
    readdirSync(join(out, name))
      .filter((file) => file.startsWith('part-'))
      .flatMap((file) => rowsOf(readFileSync(join(out, name, file), 'utf8')));
  assert.equal(tasks.size, 2, 'both executors work');

  const sparkRanks = resultOf('ranks');
  const urlsOf = (rows) => rows.map(({ url }) => url).sort();
  assert.deepEqual(urlsOf(sparkRanks), urlsOf(ranks));
  const scores = new Map<string, number>(sparkRanks.map(({ url, score }) => [url, score]));
  const error = Math.max(...ranks.map(({ url, score }) => Math.abs(score - scores.get(url))));
  assert.ok(error <= MAX_RANK_ERROR, `The ranks differ by up to ${error}.`);

  const linesOf = (rows) =>
    rows.map(({ kind, severity, url, detail }) => `${kind} ${severity} ${url} ${detail}`).sort();
  assert.deepEqual(linesOf(resultOf('issues')), linesOf(issues));

  console.log(`Two executors ran ${[...tasks.values()].join(' and ')} tasks.`);
  console.log(`The ranks of ${ranks.length} pages are within ${error.toExponential(1)} of shoal's.`);
  console.log(`All ${issues.length} issues, of ${ISSUE_KINDS.length} kinds, are the same as shoal's.`);
} finally {
  for (const end of teardowns.reverse()) await end();
}
