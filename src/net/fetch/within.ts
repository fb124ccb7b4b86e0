/** What `work` gives, or `undefined` if that takes longer than `waitMs`. It must never reject. */
export function within<T>(waitMs: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    // The immediate lets an answer be read that arrived while the event loop was busy.
    const timer = setTimeout(() => setImmediate(resolve, undefined), waitMs);
    void work.then((result) => {
      clearTimeout(timer);
      resolve(result);
    });
  });
}
