import { Rules } from '../../../shards/policy/rules.js';
import type { Plan } from '../../../src/rpc/membership.js';

export const rulesOf = (given: Plan['given'], policies: Plan['policies'] = []) =>
  new Rules({ version: 1, sweepVersion: 1, given, policies, lostDisks: [] });
