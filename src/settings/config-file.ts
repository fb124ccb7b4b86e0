// Reads shoal.yaml into keys and their values as typed. gather.ts decides what they mean.
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type YAMLError } from 'yaml';
import { badSetting } from '../base/refusal.js';
import { readTextFile } from '../text/text-file.js';

const MAX_CONFIG_BYTES = 1_000_000;
const QUOTE_IT =
  'Put a value in single quotes if it starts with *, !, &, @, % or a bracket, or has ": " or " #" in it.';

// The parser's own messages quote the file, which may hold a secret.
const FAULTS: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'YAML does not allow tabs for indenting. Use spaces.',
  MULTIPLE_DOCS: 'A second document starts here. Remove the "---".',
  BAD_DQ_ESCAPE: 'A backslash is an escape inside double quotes. Use single quotes.',
};

/** `texts` is empty for a key with no value. `pairs` says that some were written as `name: value`. */
type ConfigEntry = Readonly<{ key: string; texts: readonly string[]; pairs: boolean; where: string }>;

export async function readConfigFile(path: string): Promise<ConfigEntry[]> {
  const saved = await readTextFile(path, `The configuration file ${path}`, MAX_CONFIG_BYTES);
  // Text pasted from a web page has no-break spaces, which YAML takes for letters.
  const text = saved.replace(/^[ \u00a0]*(-\u00a0)?([\w-]+:\u00a0)?/gm, (start) => start.replaceAll('\u00a0', ' '));
  const lineCounter = new LineCounter();
  const at = (offset = 0): string => `${path}, line ${lineCounter.linePos(offset).line}`;
  // The failsafe schema leaves every value as text, so a password 0123 or a parameter named "no" stays what it is.
  // The library's own check for repeated keys takes quadratic time.
  const document = parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false, uniqueKeys: false });
  const fault = document.errors[0] ?? document.warnings[0];
  if (fault !== undefined) {
    const fence = text.search(/^```/m);
    if (fence >= 0) throw badSetting(`${at(fence)}: This is a Markdown code fence. Remove it, and its pair.`);
    throw badSetting(`${at(fault.pos[0])}: ${FAULTS[fault.code] ?? `This is not valid YAML. ${QUOTE_IT}`}`);
  }
  const root = document.contents;
  if (root === null || isEmpty(root)) return [];
  if (!isMap(root)) throw badSetting(`${path} holds no settings. Write one a line, such as "max-pages: 100".`);

  const keys = new Set<string>();
  return root.items.map(({ key, value }) => {
    const where = at(isNode(key) ? key.range[0] : 0);
    const follow = (node: unknown): unknown => {
      const target = isAlias(node) ? node.resolve(document) : node;
      if (target === undefined) throw badSetting(`${where}: YAML reads a leading * as an alias. ${QUOTE_IT}`);
      return target;
    };
    const textOf = (node: unknown): string => {
      const scalar = follow(node);
      if (isScalar(scalar)) return String(scalar.value ?? '');
      throw badSetting(`${where}: The value is nested too deeply. Give one value or a flat list.`);
    };
    const node = follow(value);
    const items = (isSeq(node) ? node.items.map(follow) : [node]).filter((item) => !isEmpty(item));
    const texts = items.flatMap((item) =>
      isMap(item) ? item.items.map((pair) => `${textOf(pair.key)}: ${textOf(pair.value)}`) : [textOf(item)],
    );
    const name = textOf(key);
    if (keys.has(name))
      throw badSetting(`${where}: This key is given twice. Keep one; for several values, write a list.`);
    keys.add(name);
    return { key: name, texts, pairs: items.some(isMap), where };
  });
}

function isEmpty(node: unknown): boolean {
  return node === null || (isScalar(node) && node.type === 'PLAIN' && /^(|~|null)$/i.test(String(node.value)));
}
