import * as vscode from "vscode";
import { wasStored } from "../../panel/state/problem";

/** Resolves to "keep" if the user backed out before the text was used. */
export type Use = (text: string) => Promise<"keep" | void>;

/** By field, what was typed and came to nothing. */
const unused = new Map<string, string>();

/** Asks for a text and uses it. The field offers it again if it was refused, and never once it is stored. */
export async function askForText(field: string, options: vscode.InputBoxOptions, use: Use): Promise<void> {
  const text = await vscode.window.showInputBox({
    ...options,
    value: unused.get(field),
    ignoreFocusOut: true,
  });
  if (text === undefined) return;
  unused.delete(field);
  try {
    if ((await use(text)) === "keep") unused.set(field, text);
  } catch (error) {
    if (!wasStored(error)) unused.set(field, text);
    throw error;
  }
}
