// Follows a crawl: what the server has answered beside what the crawler has spent.
import { setTimeout as sleep } from 'node:timers/promises';
import { interruption, type Program } from './program.js';
import { figure } from './table.js';
import type { Counts, Web } from './web.js';

const SAMPLE_MS = 250;
const PROGRESS_SECONDS = 15;

export type Sample = Counts & ReturnType<Program['usage']> & { seconds: number; serverCpuMs: number };

/** Samples until `isEnough`, or until the crawl ends by itself. There is always one sample. */
export async function watch(name: string, crawler: Program, web: Web, isEnough: (last: Sample) => boolean) {
  const sample = (): Sample => {
    const { user, system } = process.cpuUsage();
    return { ...web.counts, ...crawler.usage(), seconds: crawler.seconds, serverCpuMs: (user + system) / 1000 };
  };
  let shown = sample();
  const samples = [shown];
  while (crawler.isRunning && !interruption.signal.aborted) {
    const last = sample();
    if (last.memoryMb > 0) samples.push(last);
    if (last.seconds - shown.seconds >= PROGRESS_SECONDS) {
      console.error(`${name}: ${progressLine(shown, last)}`);
      shown = last;
    }
    if (isEnough(last)) break;
    await sleep(SAMPLE_MS);
  }
  crawler.check();
  return samples;
}

export function between(from: Sample, to: Sample) {
  const gained = (field: keyof Sample): number => to[field] - from[field];
  return {
    pageRate: gained('pages') / gained('seconds'),
    requestRate: gained('requests') / gained('seconds'),
    cpuMsPerPage: gained('cpuMs') / gained('pages'),
    cpuMsPerRequest: gained('cpuMs') / gained('requests'),
    serverMsPerRequest: gained('serverCpuMs') / gained('requests'),
    cores: gained('cpuMs') / gained('seconds') / 1000,
    serverCores: gained('serverCpuMs') / gained('seconds') / 1000,
    handshakeRate: gained('handshakes') / gained('seconds'),
  };
}

/** The first sample in which `field` has reached `value`, or else the last. */
export function reaching(samples: readonly Sample[], field: keyof Sample, value: number): Sample {
  return samples.find((sample) => sample[field] >= value) ?? (samples.at(-1) as Sample);
}

function progressLine(from: Sample, to: Sample): string {
  const rates = between(from, to);
  return [
    `${Math.round(to.seconds)} s`,
    `${figure(to.pages)} pages`,
    `${figure(rates.pageRate)} pages/s`,
    `${figure(rates.requestRate)} requests/s`,
    `CPU ${figure(rates.cpuMsPerPage)} ms a page and ${figure(rates.cpuMsPerRequest)} a request`,
    `${figure(to.memoryMb)} MB`,
    `${figure(rates.handshakeRate)} handshakes/s`,
    `${figure(rates.cores)} cores and ${figure(rates.serverCores)} for the server`,
  ].join(', ');
}
