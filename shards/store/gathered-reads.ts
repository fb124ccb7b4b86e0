// Makes one read of all that are asked for in one turn of the event loop. Waking the store's thread costs a busy shard
// more than the look-ups do.
import { setImmediate as endOfTurn } from 'node:timers/promises';

type GetMany = (keys: readonly string[]) => Promise<(string | undefined)[]>;

export function gatheringReads(getMany: GetMany): GetMany {
  let open: Readonly<{ keys: string[]; values: ReturnType<GetMany> }> | undefined;
  const readLater = async (keys: string[]): ReturnType<GetMany> => {
    await endOfTurn();
    open = undefined;
    return getMany(keys);
  };
  return (wanted) => {
    if (!open) {
      const keys: string[] = [];
      open = { keys, values: readLater(keys) };
    }
    const start = open.keys.length;
    for (const key of wanted) open.keys.push(key);
    // A damaged row fails only the read that wanted it.
    return open.values.then(
      (values) => values.slice(start, start + wanted.length),
      () => getMany(wanted),
    );
  };
}
