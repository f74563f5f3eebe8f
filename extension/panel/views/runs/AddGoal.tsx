import { useLayoutEffect, useRef } from "preact/hooks";
import type { RunList } from "../../../../shared/protocol/protocol";
import { addition, named } from "../../state/run";
import { line } from "../../text/safe";
import { showPreview } from "../dialogs/PreviewDialog";
import { useDraft, useSession } from "../hooks";
import { Button } from "../parts/Button";
import { Checkbox } from "../parts/Checkbox";
import { TextBox } from "../parts/TextBox";

/** From a goal to its consent screen. What was typed is kept until it is queued. */
export function AddGoal({ list: { form, actions }, onClose }: { list: RunList; onClose: () => void }) {
  const session = useSession();
  const box = useRef<HTMLTextAreaElement>(null);
  const [goal, setGoal] = useDraft("added goal");
  const [ticks, setTicks] = useDraft("added options");
  const [after, setAfter] = useDraft("added after");
  useLayoutEffect(() => void (document.hasFocus() && box.current?.focus()), []);

  const add = named(actions, "add");
  const ticked = form.options.filter(({ name }) => ticks.split(" ").includes(name));
  const tick = (name: string, isOn: boolean) => {
    const others = ticked.map((each) => each.name).filter((each) => each !== name);
    setTicks([...others, isOn ? name : ""].join(" "));
  };
  const start = form.starts.find(({ name }) => name === after);
  const isBlank = goal.trim() === "";
  const clear = () => [setGoal, setTicks, setAfter].forEach((set) => set(""));
  const proceed = () =>
    add && !isBlank && showPreview(session, addition(add, goal, [...ticked, start]), clear);
  return (
    <section class="add-goal stack" aria-label="Add a goal">
      <TextBox
        label="Goal"
        placeholder={form.prompt}
        value={goal}
        boxRef={box}
        onChange={setGoal}
        onSubmit={proceed}
      />
      {form.options.map((option) => (
        <Checkbox
          key={option.name}
          label={option.label}
          checked={ticked.includes(option)}
          onChange={(isOn) => tick(option.name, isOn)}
        />
      ))}
      {form.starts.length > 1 && (
        <label class="field small">
          Start
          <select value={start?.name ?? ""} onChange={(event) => setAfter(event.currentTarget.value)}>
            {form.starts.map(({ name, label }) => (
              <option key={name} value={name}>
                {line(label)}
              </option>
            ))}
          </select>
        </label>
      )}
      <div class="actions">
        <Button kind="primary" unavailable={isBlank} onClick={proceed}>
          Continue
        </Button>
        <Button onClick={onClose}>Done</Button>
      </div>
    </section>
  );
}
