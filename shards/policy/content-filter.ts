// Whether --filter keeps a body out. It reads the whole body once more, and costs nothing where there is no filter.
import { decodeHTML } from 'entities/decode';
import type { Reading } from '../../src/content/body/body-reader.js';
import type { Response } from '../../src/ports/fetcher.js';
import { ADULT_RULE, expressionOf, folded } from '../../src/settings/filter-file.js';
import { decodeText } from '../../src/text/charset.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import { headerValues } from '../../src/web/http/headers.js';
import type { Conclusion } from '../model/conclusion.js';

const ADULT = /\b(?:adult|mature|RTA-5042-1996-1400-1577-RTA)\b/i;
// Each part runs to the end of the text if it is not closed, so that no text is searched twice.
export const HIDDEN = /<!--.*?(?:-->|$)|<(script|style)\b.*?(?:<\/\1\s*>|$)/gis;
export const TAG = /<[a-z/!?][^>]*>?/gi;
const INLINE_TAG = /^<\/?(?:b|i|u|em|strong|span|mark|wbr|font)\b/i;
const RATING_TAG = /^<meta\s(?:.*\s)?(?:name|http-equiv)\s*=\s*["']?rating\b/is;
// These scripts put no space between words.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const TOKEN = new RegExp(String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+|\S`, 'gu');

export class ContentFilter {
  readonly #refusesAdult: boolean;
  readonly #expressions: readonly (readonly [rule: string, expression: RegExp])[];
  /** Each phrase and each start of one, as tokens with a space before each. A whole phrase gives its rule. */
  readonly #phrases = new Map<string, string | undefined>();

  constructor(text: string) {
    const rules = text.split('\n');
    this.#refusesAdult = rules.includes(ADULT_RULE);
    this.#expressions = rules.filter((rule) => rule.startsWith('re:')).map((rule) => [rule, expressionOf(rule)]);
    for (const rule of rules) {
      if (rule === ADULT_RULE || rule.startsWith('re:')) continue;
      let start = '';
      for (const token of rule.match(TOKEN) ?? []) {
        start += ` ${token}`;
        this.#phrases.set(start, this.#phrases.get(start));
      }
      this.#phrases.set(start, rule);
    }
  }

  /** Of a body that matches, nothing is left but its size and type. */
  apply(conclusion: Conclusion, response: Response | undefined, reading: Reading): Conclusion {
    const rule = response && !reading.unwanted ? this.ruleAgainst(response, reading) : undefined;
    if (rule === undefined) return conclusion;
    const { timings, address, status, type, family, charset, bytes } = conclusion.observation;
    const reason = ['filtered', rule.slice(0, 200)] as const;
    const kept = { timings, address, status, type, family, charset, bytes };
    return { observation: { outcome: 'FILTERED', reason, ...kept }, mayPass: conclusion.mayPass };
  }

  ruleAgainst({ head, body, decodedBytes }: Response, { family, charset }: Reading): string | undefined {
    const ratings = headerValues(head.headers, 'rating');
    if (this.#refusesAdult && ratings.some((rating) => ADULT.test(rating))) return ADULT_RULE;
    if (charset === undefined || family === 'css' || family === 'javascript' || decodedBytes === 0) return undefined;
    let text = decodeText(decodeWhole(head.headers, Buffer.concat(body), decodedBytes), charset);
    if (family === 'html' || family === 'xml') {
      let isAdult = false;
      const shown = text.replaceAll('<![CDATA[', ' ').replace(HIDDEN, ' ');
      text = decodeHTML(
        shown.replace(TAG, (tag) => {
          isAdult ||= RATING_TAG.test(tag) && ADULT.test(tag);
          return INLINE_TAG.test(tag) ? '' : ' ';
        }),
      );
      if (isAdult && this.#refusesAdult) return ADULT_RULE;
    }
    const plain = folded(text);
    return this.#phraseIn(plain) ?? this.#expressions.find(([, expression]) => expression.test(plain))?.[0];
  }

  #phraseIn(text: string): string | undefined {
    if (this.#phrases.size === 0) return undefined;
    let starts: string[] = [];
    for (const [token] of text.toLowerCase().matchAll(TOKEN)) {
      starts = [...starts, ''].map((start) => `${start} ${token}`).filter((start) => this.#phrases.has(start));
      for (const start of starts) if (this.#phrases.get(start) !== undefined) return this.#phrases.get(start);
    }
    return undefined;
  }
}
