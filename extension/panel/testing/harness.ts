// What the panel's tests share: one Chromium, and the stage of the test under way.
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { root, type Scene } from "./scenes";
import { launch, Stage } from "./stage";

export const eventually = <T>(read: () => T) => expect.poll(read);

let browser: Browser;
export let stage: Stage;
let shownRun: string | undefined;
beforeAll(async () => void (browser = await launch()));
afterAll(() => browser.close());
afterEach(async () => {
  await stage.page.close();
  expect(stage.strays).toEqual([]);
});

export async function open(scene: Scene, host?: "browser") {
  shownRun = scene.view.run;
  stage = await Stage.open(browser, scene, host);
  return stage.page;
}
export const button = (name: string) => stage.page.getByRole("button", { name, exact: true });
export const row = (seq: number) => stage.page.locator(`article[aria-posinset="${seq}"]`);
/** Every request must name the run of the scene, unless `params` says otherwise. */
export const called = (method: string, params: object) =>
  eventually(() => stage.calls).toContainEqual({ method, params: { root, run: shownRun, ...params } });
export const focused = () => stage.page.evaluate(() => document.activeElement?.ariaLabel);
