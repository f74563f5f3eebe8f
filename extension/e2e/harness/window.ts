import { basename, join } from "node:path";
import axe from "axe-core";
import type { FrameLocator, Locator, Page } from "playwright-core";

/** One editor window, used as a person would. */
export class Window {
  /** The page inside the AutoDev view. */
  readonly panel: FrameLocator;
  readonly status: Locator;
  readonly capacity: Locator;
  readonly badge: Locator;
  readonly dialog: Locator;
  readonly icon: Locator;

  constructor(readonly page: Page) {
    this.panel = page
      .frameLocator('iframe.webview.ready[src*="extensionId=autodev.autodev"]')
      .frameLocator("iframe#active-frame");
    this.status = page.locator('[id="autodev.autodev.status"]');
    this.capacity = page.locator('[id="autodev.autodev.capacity"]');
    this.icon = page.locator('.activitybar .action-item:has(a[aria-label^="AutoDev"])');
    this.badge = this.icon.locator(".badge-content");
    this.dialog = page.locator(".monaco-dialog-box");
  }

  async showView(): Promise<void> {
    if ((await this.icon.getAttribute("aria-selected")) !== "true") await this.icon.click();
    await this.panel.getByRole("main").waitFor();
  }

  async hideView(): Promise<void> {
    await this.page.locator('.activitybar a[aria-label^="Explorer"]').click();
    await this.page.locator(".explorer-folders-view").waitFor();
  }

  /** Runs a command from the palette, by its whole title. */
  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`);
    await this.pick(new RegExp(`^${title.replace(/[.()]/g, "\\$&")}$`));
  }

  async openFile({ dir }: { dir: string }, path: string): Promise<void> {
    await this.quickOpen(join(dir, path));
    await this.pick(basename(path));
    await this.page
      .locator(`.monaco-editor.focused[data-uri$="${join(dir, path)}"] .view-line`)
      .first()
      .waitFor();
  }

  async pick(label: string | RegExp): Promise<void> {
    await clickAtOnce(this.page.locator(".quick-input-list .label-name", { hasText: label }));
  }

  /** Answers the editor's input box. */
  async enter(placeholder: string, text: string): Promise<void> {
    const box = this.page.locator(".quick-input-box").getByPlaceholder(placeholder);
    await box.fill(text);
    await box.press("Enter");
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  /** Waits for a notification, and rests the pointer on it so that it does not time out. */
  async catch(text: string): Promise<Locator> {
    await this.notification(text).hover();
    return this.notification(text);
  }

  /** Waits until the view shows the text. */
  async sees(text: string | RegExp): Promise<void> {
    await this.panel.getByText(text).filter({ visible: true }).first().waitFor();
  }

  post(text: string): Locator {
    return this.panel.getByRole("article").filter({ hasText: text });
  }

  async seesPost(text: string): Promise<void> {
    await this.post(text).waitFor();
  }

  async statusBecomes(text: string): Promise<void> {
    await this.status.filter({ hasText: text }).waitFor();
  }

  /** Opens a status bar item's tooltip with the keyboard. */
  async tooltip(item: Locator): Promise<Locator> {
    await item.locator("a").focus();
    for (const key of ["Control+K", "Control+I"]) await this.page.keyboard.press(key);
    const tooltip = this.page.locator(".workbench-hover");
    await tooltip.waitFor();
    return tooltip;
  }

  /** What axe finds wrong with the view. */
  async violations(): Promise<string[]> {
    const frame = await (await this.panel.locator("body").elementHandle())!.ownerFrame();
    await frame!.evaluate(axe.source);
    const { violations } = await frame!.evaluate<axe.AxeResults>("axe.run()");
    return violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
  }

  close(): Promise<void> {
    return this.page.close({ runBeforeUnload: true });
  }

  private async quickOpen(text: string): Promise<void> {
    await clickAtOnce(this.page.locator(".command-center-quick-pick"));
    await this.page.locator(".quick-input-box input").fill(text);
  }
}

/** For what the editor redraws by itself. A real click is lost if its target is replaced while the mouse is down. */
export function clickAtOnce(target: Locator): Promise<void> {
  return target.filter({ visible: true }).first().dispatchEvent("click");
}

/** Waits for a button and presses it. */
export function press(within: Page | Locator | FrameLocator, name: string | RegExp): Promise<void> {
  return within.getByRole("button", { name, exact: true }).click();
}
