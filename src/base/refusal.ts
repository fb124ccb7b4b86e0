import { ShoalError } from './errors.js';

/** `message` says what is wrong and what to write instead. It must not quote a value that may be secret. */
export function badSetting(message: string): ShoalError {
  return new ShoalError('BAD_SETTING', 'input', message);
}

/** The same refusal, led by where the value came from. Any other error is returned as it is. */
export function located(where: string, error: unknown): unknown {
  return error instanceof ShoalError ? new ShoalError(error.code, error.blame, `${where}: ${error.message}`) : error;
}
