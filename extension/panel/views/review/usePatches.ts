import { useMemo, useState } from "preact/hooks";
import type { FileDiff } from "../../../../shared/protocol/protocol";
import { lineRows, sizeOf, unfoldedAtFirst, versionOf, type Row } from "../../state/review";
import { useAnswer, useSession, useShownRun } from "../hooks";

export type Patches = ReturnType<typeof usePatches>;

/** Which files are unfolded, and their lines. Those that are missing are asked for in one request. */
export function usePatches(files: FileDiff[]) {
  const session = useSession();
  const run = useShownRun();
  const [chosen, setChosen] = useState(new Map<string, boolean>());
  const [known] = useState(new Map<string, Row[]>());
  const atFirst = useMemo(() => unfoldedAtFirst(files), [files]);
  const isUnfolded = (file: FileDiff) =>
    sizeOf(file) > 0 && (chosen.get(file.path) ?? atFirst.has(file.path));
  const { value, problem } = useAnswer(async () => {
    const missing = files.filter((file) => isUnfolded(file) && !known.has(versionOf(file)));
    if (missing.length === 0) return known.size;
    const paths = missing.map(({ path }) => path);
    const diff = await session.call("autodev/teamDiff", { run, patch: true, paths });
    const patches = new Map(diff.files.map(({ path, patch }) => [path, patch]));
    for (const file of missing) known.set(versionOf(file), lineRows(file, patches.get(file.path) ?? ""));
    return known.size;
  }, [files, chosen]);
  return {
    isUnfolded,
    setUnfolded: (some: FileDiff[], to: boolean) =>
      setChosen(new Map([...chosen, ...some.map(({ path }) => [path, to] as const)])),
    /** Undefined until they have come. */
    linesOf: (file: FileDiff) => known.get(versionOf(file)),
    /** Changes whenever the answers of `isUnfolded` and `linesOf` may have. */
    revision: useMemo(() => ({}), [files, chosen, value]),
    problem,
  };
}
