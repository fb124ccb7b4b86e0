/** Gives a function that runs its jobs one at a time, in the order of the calls. One that fails stops no later one. */
export function serial(): <Result>(job: () => Promise<Result> | Result) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (job) => {
    const result = last.then(job);
    last = result.catch(() => {});
    return result;
  };
}
