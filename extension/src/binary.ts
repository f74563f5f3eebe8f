import { chmod, copyFile, mkdir, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";

const keepUnusedMs = 30 * 24 * 60 * 60 * 1000;

/**
 * Returns a copy of the bundled binary under `storage`. An update deletes the extension's
 * old folder, while a run that was started from it still executes its binary on every turn.
 */
export async function lastingCopy(bundled: string, storage: string): Promise<string> {
  const { size, mtimeMs } = await stat(bundled);
  const folder = join(storage, `${size}-${Math.trunc(mtimeMs)}`);
  const copy = join(folder, basename(bundled));
  if (!existsSync(copy)) {
    // Another window may be doing the same.
    const partial = `${copy}.${crypto.randomUUID()}`;
    await mkdir(folder, { recursive: true });
    await copyFile(bundled, partial);
    await chmod(partial, 0o755);
    await rename(partial, copy);
  }
  await utimes(folder, new Date(), new Date());
  await removeUnused(storage);
  return copy;
}

async function removeUnused(storage: string): Promise<void> {
  const removals = (await readdir(storage)).map(async (name) => {
    const folder = join(storage, name);
    if (Date.now() - (await stat(folder)).mtimeMs > keepUnusedMs) await rm(folder, { recursive: true });
  });
  // Windows refuses to remove a running program, and the next start tries again.
  await Promise.allSettled(removals);
}
