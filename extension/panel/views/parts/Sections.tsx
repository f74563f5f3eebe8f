import type { ComponentChildren } from "preact";
import type { Line, Section as Content } from "../../../../shared/protocol/protocol";
import { exact } from "../../text/safe";
import { Changes } from "./Changes";
import { Diff } from "./Diff";
import { Icon } from "./Icon";
import { FileLink } from "./Links";
import { QrCode } from "./QrCode";

export function Section(props: { title: string; action?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="stack" aria-label={props.title}>
      <div class="section-head spread">
        <h2 class="faint">{props.title}</h2>
        {props.action}
      </div>
      {props.children}
    </section>
  );
}

/** What the user is about to accept, or has had done. Nothing in it is hidden or read as markup. */
export function Sections({ sections }: { sections: Content[] }) {
  // The panel is read from the top, so what has changed comes first.
  return sections
    .toSorted((a, b) => Number(b.diff ?? false) - Number(a.diff ?? false))
    .map((section) => <Drawn {...section} />);
}

function Drawn({ title, lines = [], qr, changes = [], notes = [], diff }: Content) {
  if (diff) {
    const kindOf = ({ tone }: Line) => (tone === "good" ? "added" : "deleted");
    return (
      <div class="stack">
        <p>{exact(title ?? "")}</p>
        <Diff lines={lines.map((line) => ({ kind: kindOf(line), text: line.text.slice(2) }))} />
      </div>
    );
  }
  const body = (
    <>
      {lines.map(draw)}
      {qr && <QrCode rows={qr} />}
      {changes.length > 0 && (
        <div class="card">
          <Changes changes={changes} />
        </div>
      )}
      {notes.map(draw)}
    </>
  );
  return title ? <Section title={exact(title)}>{body}</Section> : <div class="stack">{body}</div>;
}

function draw({ text, tone, code, file }: Line) {
  if (code) return <pre>{exact(text)}</pre>;
  const isWarning = tone === "urgent" || tone === "bad";
  return (
    <p class={isWarning ? "signed" : tone === "faint" ? "faint small" : undefined}>
      {isWarning && <Icon icon={tone === "bad" ? "error" : "warning"} tone={tone} />}
      <span class="prose">
        {file ? <FileLink place={{ path: file }}>{exact(text)}</FileLink> : exact(text)}
      </span>
    </p>
  );
}
