import type * as vscode from "vscode";

/** An object whose items end with it. A listener to one of our own emitters needs no owner: it ends with the emitter. */
export abstract class Disposable implements vscode.Disposable {
  private readonly owned: vscode.Disposable[] = [];

  /** Returns the first. */
  protected own<T extends vscode.Disposable>(first: T, ...more: vscode.Disposable[]): T {
    this.owned.push(first, ...more);
    return first;
  }

  dispose(): void {
    for (const disposable of this.owned.splice(0).reverse()) disposable.dispose();
  }
}
