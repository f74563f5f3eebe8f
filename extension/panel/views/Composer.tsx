import { useRef, useState } from "preact/hooks";
import type { Action } from "../../../shared/protocol/protocol";
import { completions, parseMessage } from "../state/address";
import { onceStored, wasStored } from "../state/problem";
import { useDraft, useSession, useShownRun, useStore, useTask } from "./hooks";
import { Avatar } from "./parts/Author";
import { Button } from "./parts/Button";
import { Problem } from "./parts/Status";
import { TextBox } from "./parts/TextBox";

export function Composer({ isSwarm, sendNow }: { isSwarm: boolean; sendNow: Action | undefined }) {
  const session = useSession();
  const run = useShownRun();
  const task = useTask();
  const box = useRef<HTMLTextAreaElement>(null);
  const [draft, setDraft] = useDraft("message");
  // Undefined once the suggestions have been dismissed.
  const [picked, setPicked] = useState<number | undefined>(0);
  const team = useStore(session.team);
  const names = picked === undefined || isSwarm ? [] : completions(draft, team);
  const message = parseMessage(draft);

  const change = (text: string) => {
    setDraft(text);
    setPicked(0);
  };
  const send = (now?: true) => {
    if (!message.text || task.busy) return;
    const sent = () => {
      // Whatever was typed while it was on its way stays.
      const typed = box.current?.value ?? "";
      setDraft(typed.startsWith(draft) ? typed.slice(draft.length) : typed);
      session.thread.follow();
      // Only the thread says whether the message is queued or read.
      session.tab.set("thread");
    };
    const refused = (error: unknown) => {
      if (!wasStored(error)) setDraft(box.current?.value ?? draft);
      throw error;
    };
    // A page that is closed before the answer comes must not offer the message again.
    session.drafts.set("message", "");
    task.run(() => onceStored(session.call("autodev/send", { ...message, now, run }), sent).catch(refused));
  };
  const complete = (name: string) => {
    change(`@${name} `);
    box.current?.focus();
  };
  const onKey = (event: KeyboardEvent) => {
    const name = names[picked ?? 0];
    if (picked === undefined || name === undefined) return;
    if (event.key === "ArrowDown") setPicked((picked + 1) % names.length);
    else if (event.key === "ArrowUp") setPicked((picked + names.length - 1) % names.length);
    else if (event.key === "Enter" || event.key === "Tab") complete(name);
    else if (event.key === "Escape") setPicked(undefined);
    else return;
    event.preventDefault();
  };

  return (
    <div class="composer stack">
      <Problem text={task.problem} />
      {names.length > 0 && (
        <ul class="suggestions" id="names" role="listbox" aria-label="Participants">
          {names.map((name, i) => (
            <li id={`name-${i}`} role="option" aria-selected={i === picked} onClick={() => complete(name)}>
              <Avatar name={name} />
              {name}
            </li>
          ))}
        </ul>
      )}
      <TextBox
        label="Message"
        placeholder={isSwarm ? "Message the lead" : "Message, or @name"}
        value={draft}
        boxRef={box}
        suggesting={names.length > 0 ? { list: "names", picked: `name-${picked}` } : undefined}
        onChange={change}
        onSubmit={() => send()}
        onKey={onKey}
      />
      <div class="sends">
        {sendNow && message.text && (
          <Button
            icon={sendNow.icon}
            label={`${sendNow.label}: ${sendNow.hint}`}
            unavailable={task.busy}
            onClick={() => send(true)}
          />
        )}
        <Button icon="send" label="Send" unavailable={!message.text || task.busy} onClick={() => send()} />
      </div>
    </div>
  );
}
