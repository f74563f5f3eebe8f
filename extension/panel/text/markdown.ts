// Agents' text as a tree of known elements. No HTML is ever made from it.
import markdownIt, { type Token } from "markdown-it";
import { isWebLink, parsePlace, type Place } from "./paths";
import { safe } from "./safe";

export type Piece =
  | string
  | { kind: "element"; tag: string; start?: number; children: Piece[] }
  | { kind: "block"; text: string }
  | { kind: "web"; url: string; children: Piece[] }
  | { kind: "file"; place: Place; children: Piece[] };

const parser = markdownIt({ html: false, linkify: true, breaks: true });
// Otherwise main.py and README.md would be web sites.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// A link to anything else stays as it was typed.
parser.validateLink = (url) => isWebLink(url) || placeOf(url) !== undefined;

// Agents write bold with asterisks, and mean __init__.py as it stands.
parser.core.ruler.before("text_join", "underscores", ({ tokens }) => {
  for (const token of tokens.flatMap(({ children }) => children ?? []))
    if (token.markup === "__") Object.assign(token, { type: "text", tag: "", nesting: 0, content: "__" });
});
const fences = markdownIt("zero").enable("fence");

/** What the user wrote, as they wrote it. Paths are links, and fenced code, such as a selection, is a block. */
export function parseTyped(text: string): Piece[] {
  const lines = safe(text).split("\n");
  const pieces: Piece[] = [];
  let from = 0;
  const keepUpTo = (line: number) => {
    const typed = lines.slice(from, line).join("\n").replace(/^\n+/, "").trimEnd();
    if (typed) pieces.push(element("p", withPaths(typed)));
  };
  for (const token of fences.parse(lines.join("\n"), {})) {
    if (token.type !== "fence" || !token.map) continue;
    keepUpTo(token.map[0]);
    pieces.push(...leaf(token, false));
    from = token.map[1];
  }
  keepUpTo(lines.length);
  return pieces;
}

export function parseMarkdown(text: string): Piece[] {
  return tree(parser.parse(safe(text), {}));
}

/** A sentence from the sidecar, in which only backquotes and paths stand out. */
export function parseProse(text: string): Piece[] {
  return safe(text)
    .split(/`([^`\n]+)`/)
    .flatMap((piece, i) => (i % 2 ? element("code", [piece]) : withPaths(piece)));
}

function tree(tokens: Token[]): Piece[] {
  const top: Piece[] = [];
  const open = [top];
  let inLink = false;
  for (const token of tokens) {
    if (token.hidden) continue;
    if (token.tag === "a") inLink = token.nesting === 1;
    const siblings = open.at(-1) ?? top;
    if (token.nesting === 1) {
      const children: Piece[] = [];
      siblings.push(branch(token, children));
      open.push(children);
    } else if (token.nesting === -1) {
      open.pop();
    } else {
      for (const piece of leaf(token, inLink)) siblings.push(piece);
    }
  }
  return top;
}

function branch(token: Token, children: Piece[]): Piece {
  if (token.tag === "a") return link(String(token.attrGet("href")), children);
  // A post's headings are not the page's.
  if (token.type === "heading_open") return element("p", [element("strong", children)]);
  const start = token.attrGet("start");
  return { kind: "element", tag: token.tag, children, ...(start === null ? {} : { start: Number(start) }) };
}

function leaf(token: Token, inLink: boolean): Piece[] {
  switch (token.type) {
    case "inline":
      return tree(token.children ?? []);
    case "fence":
    case "code_block":
      return [{ kind: "block", text: token.content.replace(/\n$/, "") }];
    case "code_inline": {
      const code = element("code", [token.content]);
      const place = inLink ? undefined : parsePlace(token.content);
      return [place ? { kind: "file", place, children: [code] } : code];
    }
    case "image": {
      const label = `[image: ${token.content || "untitled"}]`;
      return [inLink ? label : link(String(token.attrGet("src")), [label])];
    }
    case "softbreak":
    case "hardbreak":
    case "hr":
      return [element(token.tag, [])];
    default:
      return inLink ? [token.content] : withPaths(token.content);
  }
}

function withPaths(text: string): Piece[] {
  const pieces: Piece[] = [];
  let from = 0;
  for (const { 0: word, index } of text.matchAll(/[^\s,;()"'<>`]{0,1024}[\p{L}\p{N}]/gu)) {
    const place = parsePlace(word);
    if (!place) continue;
    pieces.push(text.slice(from, index), { kind: "file", place, children: [word] });
    from = index + word.length;
  }
  return [...pieces, text.slice(from)].filter((piece) => piece !== "");
}

function link(url: string, children: Piece[]): Piece {
  if (isWebLink(url)) return { kind: "web", url, children };
  const place = placeOf(url);
  return place ? { kind: "file", place, children } : element("span", children);
}

function placeOf(url: string): Place | undefined {
  return parsePlace(parser.normalizeLinkText(url));
}

function element(tag: string, children: Piece[]): Piece {
  return { kind: "element", tag, children };
}
