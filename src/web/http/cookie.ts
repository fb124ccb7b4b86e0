/** A cookie as it is stored (RFC 6265 §5.3). Plain data, so that it can be saved as JSON. */
export type Cookie = Readonly<{
  name: string;
  value: string;
  /** Lower case, without a leading dot. */
  domain: string;
  hostOnly: boolean;
  path: string;
  secure: boolean;
  expiresAtMs?: number;
}>;
