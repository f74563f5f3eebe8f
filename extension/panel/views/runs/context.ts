import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Runs } from "../../state/runs";

export const RunsContext = createContext<Runs | undefined>(undefined);

export function useRuns(): Runs {
  const runs = useContext(RunsContext);
  if (!runs) throw new Error("a view is outside the panel");
  return runs;
}
