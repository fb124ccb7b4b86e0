// The parts of a record's `reason` that a link check reads back. Each is written and read here, and nowhere else.

export const CHALLENGE = 'It is a challenge that only a browser may pass.';

/** `target` is the Location in full, with its fragment. */
export const redirectReason = (answered: string, target: string): string => `${answered}, to ${target}.`;

/** The fragment of the Location, which replaces the link's own (RFC 9110 §10.2.2). */
export function redirectFragment(reason: string, redirectTo: string): string | undefined {
  const lead = `, to ${redirectTo}#`;
  const at = reason.indexOf(lead);
  return at < 0 ? undefined : reason.slice(at + lead.length, -1);
}
