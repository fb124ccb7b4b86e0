// The flags that choose among a crawl's URLs.
import { readFilter } from '../../cluster/client/typed-filter.js';
import type { PageFilter } from '../../proto/generated/shoal/v1/reader.js';
import { OUTCOMES } from '../../src/base/outcome.js';
import { type Flag, type Flags, listOf, usageError } from '../terminal/command.js';

export const FILTER_FLAGS: readonly Flag[] = [
  { name: 'outcome', value: 'LIST', help: `Any of ${OUTCOMES.join(', ')}` },
  { name: 'status', value: 'LIST', help: 'HTTP statuses or their classes, such as 404,5xx' },
  { name: 'host', value: 'LIST', help: 'Host names' },
  { name: 'include', value: 'PATTERN', help: 'Only URLs that match: a glob, or re: and a regular expression' },
  { name: 'exclude', value: 'PATTERN', help: 'No URLs that match; wins over --include' },
].map((flag) => ({ ...flag, group: 'Filters', repeatable: true }));

export const pageFilterOf = (flags: Flags): PageFilter =>
  readFilter(
    (name) => listOf(flags, name),
    (name, fault) => usageError(`--${name}: ${fault}`),
  );
