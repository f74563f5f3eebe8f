// Draws every state in every theme, narrow and wide, and a contact sheet of each set.
// Usage: npm run screenshots:panel [-- FOLDER [THEME-WIDTH...]]
import { resolve } from "node:path";
import { queue } from "./queue";
import { scenes } from "./scenes";
import { launch, Stage, themes } from "./stage";
import { swarm } from "./swarm";

const [folder = "dist/screenshots", ...only] = process.argv.slice(2);
const sets = Object.entries(themes)
  .flatMap(([theme, media]) =>
    [250, 900].map((width) => ({ name: `${theme}-${width}`, media, width, pictures: [] as Buffer[] })),
  )
  .filter(({ name }) => only.length === 0 || only.includes(name));

const browser = await launch();
for (const [state, scene] of Object.entries({
  ...scenes,
  swarm,
  queue,
  add: { ...queue, press: "Add a goal…" },
})) {
  const stage = await Stage.open(browser, scene);
  for (const { name, media, width, pictures } of sets) {
    await stage.page.emulateMedia(media);
    await stage.page.setViewportSize({ width, height: 720 });
    await stage.settle();
    pictures.push(await stage.page.screenshot({ path: resolve(folder, name, `${state}.png`) }));
  }
  await stage.page.close();
}
for (const { name, width, pictures } of sets) {
  const sheet = await browser.newPage({
    viewport: { width: (width + 8) * (width < 500 ? 6 : 3), height: 720 },
  });
  const images = pictures.map(
    (png) => `<img style="margin:4px" src="data:image/png;base64,${png.toString("base64")}">`,
  );
  await sheet.setContent(
    `<body style="margin:0;display:flex;flex-wrap:wrap;background:gray">${images.join("")}`,
  );
  await sheet.screenshot({ path: resolve(folder, `${name}.png`), fullPage: true });
}
await browser.close();
console.log(`Wrote ${resolve(folder)}`);
