// Agents' text as a tree of known elements. No HTML is ever made from it.
import markdownIt, { type Token } from "markdown-it";
import { h, type ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { isWebLink, parsePlace } from "../../text/paths";
import { safe } from "../../text/safe";
import { Block } from "./Block";
import { FileLink, WebLink } from "./Links";

const parser = markdownIt({ html: false, linkify: true, breaks: true });
const placeOf = (url: string) => parsePlace(parser.normalizeLinkText(url));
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

/** The parser sets no limit on nested emphasis, and drawing thousands of levels would overflow the stack. */
const deepest = 100;

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{drawMarkdown(text)}</div>, [text]);
}

export function Typed({ text }: { text: string }) {
  return useMemo(() => <div class="markdown prose">{drawTyped(text)}</div>, [text]);
}

/** A sentence from the sidecar, in which only backquotes and paths stand out. */
export function Prose({ text }: { text: string }) {
  const parts = safe(text).split(/`([^`\n]+)`/);
  return <span class="prose">{parts.map((part, i) => (i % 2 ? <code>{part}</code> : withPaths(part)))}</span>;
}

export const drawMarkdown = (text: string) => tree(parser.parse(safe(text), {}));

/** What the user wrote, as they wrote it. Paths are links, and fenced code, such as a selection, is a block. */
export function drawTyped(text: string): ComponentChild[] {
  const lines = safe(text).split("\n");
  const drawn: ComponentChild[] = [];
  let from = 0;
  const keepUpTo = (line: number) => {
    const typed = lines.slice(from, line).join("\n").replace(/^\n+/, "").trimEnd();
    if (typed) drawn.push(<p>{withPaths(typed)}</p>);
  };
  for (const token of fences.parse(lines.join("\n"), {})) {
    if (token.type !== "fence" || !token.map) continue;
    keepUpTo(token.map[0]);
    drawn.push(leaf(token, false));
    from = token.map[1];
  }
  keepUpTo(lines.length);
  return drawn;
}

function tree(tokens: Token[]): ComponentChild[] {
  let depth = 0;
  const isShallow = ({ nesting }: Token) => nesting === 0 || (nesting === 1 ? ++depth : depth--) <= deepest;
  return siblings(tokens.filter((token) => !token.hidden && isShallow(token)).values(), false);
}

/** Takes tokens up to the one that closes the element which is open. */
function siblings(tokens: Iterable<Token>, inLink: boolean): ComponentChild[] {
  const drawn: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting === -1) break;
    if (token.nesting === 0) drawn.push(leaf(token, inLink));
    else drawn.push(branch(token, siblings(tokens, inLink || token.tag === "a")));
  }
  return drawn.flat();
}

function branch(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.tag === "a") return link(String(token.attrGet("href")), children);
  // A post's headings are not the page's.
  if (token.type === "heading_open") return h("p", null, <strong>{children}</strong>);
  return h(token.tag, { start: token.attrGet("start") ?? undefined }, children);
}

function leaf(token: Token, inLink: boolean): ComponentChild {
  switch (token.type) {
    case "inline":
      return tree(token.children ?? []);
    case "fence":
    case "code_block":
      return <Block text={token.content.replace(/\n$/, "")} />;
    case "code_inline": {
      const code = <code>{token.content}</code>;
      const place = !inLink && parsePlace(token.content);
      return place ? <FileLink place={place}>{code}</FileLink> : code;
    }
    case "image": {
      const label = `[image: ${token.content || "untitled"}]`;
      return inLink ? label : link(String(token.attrGet("src")), label);
    }
    case "softbreak":
    case "hardbreak":
    case "hr":
      return h(token.tag, null);
    default:
      return inLink ? token.content : withPaths(token.content);
  }
}

function withPaths(text: string): ComponentChild[] {
  const drawn: ComponentChild[] = [];
  let from = 0;
  for (const { 0: word, index } of text.matchAll(/[^\s,;()"'<>`]{0,1024}[\p{L}\p{N}]/gu)) {
    const place = parsePlace(word);
    if (!place) continue;
    drawn.push(text.slice(from, index), <FileLink place={place}>{word}</FileLink>);
    from = index + word.length;
  }
  return [...drawn, text.slice(from)].filter((part) => part !== "");
}

function link(url: string, children: ComponentChild): ComponentChild {
  if (isWebLink(url)) return <WebLink url={url}>{children}</WebLink>;
  const place = placeOf(url);
  return place ? <FileLink place={place}>{children}</FileLink> : <span>{children}</span>;
}
