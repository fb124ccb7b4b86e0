// The rules of --filter, one a line: a word or phrase, `re:` and a regular expression, or `rating=adult`.
import { messageOf } from '../base/errors.js';
import { badSetting } from '../base/refusal.js';

export const ADULT_RULE = 'rating=adult';

/** Gives the rules, one a line, each in its one spelling. */
export function parseFilter(text: string): string {
  const rules = text.split(/[\n\u0085\u2028\u2029]/).flatMap((line, index) => ruleOn(line, index + 1) ?? []);
  if (rules.length === 0) throw badSetting('The file has no rule. Write one word, phrase or re: pattern a line.');
  return [...new Set(rules)].join('\n');
}

/** The spelling in which words and pages are compared. */
export const folded = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/[\u00ad\u200b\ufeff]/g, '')
    .replace(/[‘’]/g, "'")
    .replace(/\s+/g, ' ');

export const expressionOf = (rule: string): RegExp => new RegExp(rule.slice('re:'.length), 'i');

function ruleOn(line: string, number: number): string | undefined {
  const trimmed = line.replace(/\p{Cc}/gu, ' ').trim();
  // A spreadsheet puts quotes around a cell that has a comma or a quote.
  const text = /^".*"$/.test(trimmed) ? trimmed.slice(1, -1).replaceAll('""', '"').trim() : trimmed;
  if (text === '' || text.startsWith('#')) return undefined;
  const refusal = (problem: string): Error => badSetting(`Line ${number}: ${problem}`);
  if (/^re:/i.test(text)) {
    const rule = `re:${text.slice('re:'.length).trim()}`;
    let matchesAll: boolean;
    try {
      matchesAll = expressionOf(rule).test('');
    } catch (error) {
      throw refusal(`${messageOf(error)}. Correct it, or leave out "re:" to match the words.`);
    }
    if (matchesAll) throw refusal('the pattern matches empty text, and so every page. Make it need a character.');
    return rule;
  }
  const words = folded(text).toLowerCase();
  const phrase = words.replace(/ # .*|[ ,;]+$/, '').trim();
  if (/^rating ?[=:] ?adult$/.test(phrase)) return ADULT_RULE;
  if (/^rating ?=/.test(phrase)) throw refusal(`the only rating is ${ADULT_RULE}. Write that, or use re:.`);
  if (/[,;].*[,;]/.test(phrase)) throw refusal('this looks like a list. Put each word on its own line, or use re:.');
  return phrase === '' ? undefined : phrase;
}
