// What an origin's stored robots.txt says about a URL.
import type { Settings } from '../../src/settings/settings.js';
import { parseRobots, type Robots, RobotsRules } from '../../src/web/robots/rules.js';
import type { Address } from '../../src/web/url/address.js';
import type { Refusal } from '../model/record.js';
import type { Change } from './change.js';

export type Permission = Readonly<{ refusal?: Refusal; crawlDelayMs?: number }>;

// Compiled rules live as long as the write buffer's cache keeps their row.
const compiled = new WeakMap<Robots, RobotsRules>();
const ownersRobots = new WeakMap<Settings, Robots>();

/** `undefined` where robots.txt must be read first. */
export function permissionFor(change: Change, address: Address, nowMs: number): Permission | undefined {
  const own = ownersFile(change, address);
  if (own) return permissionBy(own, address, '--robots-file');
  const row = change.origin(address);
  if (!row || row.expiresAtMs <= nowMs) return undefined;
  if ('robots' in row) return permissionBy(row.robots, address, 'robots.txt');
  if (!('refusal' in row)) return undefined;
  const hasSeeds = change.host(address).seeds !== undefined;
  return row.sweepVersion === change.rules.plan.sweepVersion && row.hadSeeds === hasSeeds ? row : undefined;
}

/** An expired robots.txt still sets the pace until a new one is in. */
export function crawlDelayOf(change: Change, address: Address): number | undefined {
  return lastRobots(change, address)?.crawlDelayMs;
}

export function sitemapsOf(change: Change, address: Address): readonly string[] {
  return lastRobots(change, address)?.sitemaps ?? [];
}

function lastRobots(change: Change, address: Address): Robots | undefined {
  const row = change.origin(address);
  return ownersFile(change, address) ?? (row && 'robots' in row ? row.robots : undefined);
}

function ownersFile(change: Change, address: Address): Robots | undefined {
  const { settings } = change.rules;
  if (settings.robotsText === undefined || !change.host(address).seeds) return undefined;
  const robots = ownersRobots.get(settings) ?? parseRobots(Buffer.from(settings.robotsText));
  ownersRobots.set(settings, robots);
  return robots;
}

function permissionBy(robots: Robots, address: Address, source: string): Permission {
  const rules = compiled.get(robots) ?? new RobotsRules(robots);
  compiled.set(robots, rules);
  const rule = rules.forbiddenBy(address.url);
  if (rule === undefined) return { crawlDelayMs: robots.crawlDelayMs };
  return { refusal: { outcome: 'ROBOTS_DISALLOWED', reason: ['robots-rule', source, rule.slice(0, 200)] } };
}
