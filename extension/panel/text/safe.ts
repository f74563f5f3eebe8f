const steering = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
const invisible = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Strips from untrusted text whatever would reorder what is shown. */
export function safe(text: string): string {
  return text.replace(steering, "");
}

/** Safe text on one line. */
export function line(text: string): string {
  return safe(text).trim().replace(/\s+/g, " ");
}

/** Spells out invisible characters. It is for text that the user approves, of which nothing may be hidden. */
export function exact(text: string): string {
  return text.replace(invisible, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}
