// An error that the user can act on. Its message names the cause and the remedy; callers branch on `code`.

/** `input`: what was typed or given is wrong. `halted`: the input was fine, but shoal could not go on. */
type Blame = 'input' | 'halted';

export class ShoalError extends Error {
  constructor(
    readonly code: string,
    readonly blame: Blame,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.name = 'ShoalError';
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system, library or shoal error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** What `work` gives, or `undefined` if it throws. For where the cause makes no difference. */
export function orUndefined<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export const usageError = (message: string): ShoalError => new ShoalError('BAD_USAGE', 'input', message);
