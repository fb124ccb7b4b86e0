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

export const isDiskFull = (error: unknown): boolean => codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';

export function diskFull(folder: string, cause: unknown): ShoalError {
  const message = `The disk that holds ${folder} is full. Free some space and run the same command again; all that was saved is kept.`;
  return new ShoalError('DISK_FULL', 'halted', message, { cause });
}

/** A handler for `catch` that gives `undefined` for errors of these codes, and throws the others on. */
export const ignoring =
  (...codes: string[]) =>
  (error: unknown): undefined => {
    if (!codes.includes(codeOf(error) ?? '')) throw error;
  };

export function newerFormat(subject: string, format: number, readable: number): ShoalError {
  const message = `${subject} has format ${format}, and this shoal reads up to ${readable}. Upgrade shoal, or use another --dir.`;
  return new ShoalError('NEWER_FORMAT', 'input', message);
}
