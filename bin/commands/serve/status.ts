import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import { atRest } from '../../print/status.js';

/** Before its first seed nothing has been interrupted: the server waits for one, as a cluster does. */
export function servedStatus(status: Status): Status {
  const isWaiting =
    status.seeds === 0 && status.stopReason === 'interrupted' && Object.keys(status.byOutcome).length === 0;
  return isWaiting ? { ...status, state: 'running', stopReason: undefined } : atRest(status);
}
