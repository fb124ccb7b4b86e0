// A URL with its accents shown as letters.
//
// Invariant: only visible letters and digits outside ASCII are unescaped, and only after the host. So no slash, dot,
// space or direction mark appears that the URL lacks, and a host that imitates another keeps its xn-- spelling.
const ESCAPED_CHARACTER = /%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}/gi;
const PLAIN_LETTER =
  /^(?!\p{Default_Ignorable_Code_Point})(?=[\p{Ll}\p{Lu}\p{Lo}\p{Nd}\p{Mn}\p{Mc}ー々])[\p{scx=Latin}\p{scx=Greek}\p{scx=Cyrillic}\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}\p{scx=Devanagari}]$/u;
// Letters that pass for punctuation. Scripts that run right to left are left out above, since they reorder a path.
const LOOKS_LIKE_A_SIGN = /[\u01c0-\u01c3\u0294\ua78f]|\u0323|\u0337|\u0338/u;

function letterOf(escaped: string): string {
  try {
    const letter = decodeURIComponent(escaped);
    return PLAIN_LETTER.test(letter) && !LOOKS_LIKE_A_SIGN.test(letter) ? letter : escaped;
  } catch {
    return escaped;
  }
}

/** For a URL, or a sentence with some in it. */
export function readable(text: string): string {
  return text.replace(
    /(https?:\/\/[^/\s]*)(\S*)/g,
    (_, origin: string, rest: string) => origin + rest.replace(ESCAPED_CHARACTER, letterOf),
  );
}
