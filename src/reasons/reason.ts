// Why a URL has its outcome: a code and its parameters. It is stored so, and becomes a sentence only for a reader.
import { codesInSentence, type Sentence, targetInSentence } from './released.js';
import { WORDING, WORDING_AROUND } from './table.js';

type Plain = { [Code in keyof typeof WORDING]: readonly [Code, ...Parameters<(typeof WORDING)[Code]>] };
type Around = readonly [code: keyof typeof WORDING_AROUND, cause: Reason, detail?: string | number];
export type Reason = Plain[keyof Plain] | Around | Sentence;
export type ReasonCode = keyof typeof WORDING | keyof typeof WORDING_AROUND;

const WORDINGS = new Map(Object.entries({ ...WORDING, ...WORDING_AROUND }));
const hasCause = (reason: Reason): reason is Around => Object.hasOwn(WORDING_AROUND, reason[0]);

export function worded(reason: Reason): string {
  if (typeof reason === 'string') return reason;
  const wording = WORDINGS.get(reason[0]) as ((...parameters: unknown[]) => string) | undefined;
  if (!wording) return `A newer shoal gave the reason ${JSON.stringify(reason)}. Upgrade shoal to have it in words.`;
  return hasCause(reason) ? wording(worded(reason[1]), reason[2]) : wording(...reason.slice(1));
}

/** Its own code, then that of its cause, and so on. */
export function codesOf(reason: Reason): ReasonCode[] {
  if (typeof reason === 'string') return codesInSentence(reason);
  return hasCause(reason) ? [reason[0], ...codesOf(reason[1])] : [reason[0]];
}

/** The two fields that show a reason in JSON. */
export const shown = (reason: Reason) => ({ reason: worded(reason), reasonCode: codesOf(reason)[0] as string });

/** All that a client learns of a page's reason. */
export function explained(reason: Reason) {
  const [reasonCode, ...causes] = codesOf(reason);
  const target = typeof reason === 'string' ? targetInSentence(reason) : reason[0] === 'redirect' ? reason[3] : '';
  const redirectFragment = /#(.*)/s.exec(target)?.[1];
  return { reason: worded(reason), reasonCode, causeCode: causes.at(-1), redirectFragment };
}

export const UNEXPLAINED: Reason = ['other', ''];

/** Between shards a reason goes both as data and as the sentence, which is all that a released shard knows. */
export const toWire = (reason: Reason) => ({ reason: worded(reason), reasonJson: JSON.stringify(reason) });
export const fromWire = ({ reason, reasonJson }: { reason: string; reasonJson?: string }): Reason =>
  reasonJson === undefined ? (reason as Sentence) : JSON.parse(reasonJson);
