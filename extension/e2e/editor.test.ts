// A window is slow to open, so the scenarios share one, each in a folder of its own.
// One runs alone with `.ci/editor -t NAME`.
import { describe } from "vitest";
import { capacity } from "./capacity";
import { useEditor } from "./harness/editor";
import { lanes } from "./lanes";
import { page } from "./page";
import { phone } from "./phone";
import { queue } from "./queue";
import { steering } from "./steering";
import { trust } from "./trust";
import { welcome } from "./welcome";
import { workspace } from "./workspace";

const editor = useEditor({ asksForTrust: true });

// Trust needs the window unopened, and steering closes it.
for (const scenario of [page, trust, workspace, welcome, capacity, lanes, queue, phone, steering]) {
  describe(scenario.name, () => scenario(editor));
}
