import * as vscode from "vscode";
import { facts } from "../../panel/text/figures";
import { brief, withoutIcons } from "../words/plain";
import { acknowledge, ask, currentProject, tell, titled, type Host } from "./host";

export async function handover(host: Host): Promise<void> {
  const { root } = currentProject(host);
  const { lead, succession } = await host.sidecar.request("autodev/lead", { root });
  if (succession.length === 0) return tell("Nobody else could lead now.");
  const choice = await vscode.window.showQuickPick(
    succession.map(({ name, account, provider }) => ({
      name,
      label: withoutIcons(brief(name)),
      description: withoutIcons(brief(facts(`@${account}`, provider))),
    })),
    { placeHolder: `Choose who leads after ${brief(lead)}` },
  );
  if (!choice) return;
  await host.sidecar.request("autodev/handover", { root, name: choice.name });
  acknowledge("The lead hands over when its turn ends");
}

export async function takeover(host: Host): Promise<void> {
  const { root } = currentProject(host);
  const detail =
    "The first successor that can speak takes over. The lead writes no packet, so its intent is lost.";
  if (!(await ask(titled(host, "Replace the lead now?"), detail, "Take Over"))) return;
  await host.sidecar.request("autodev/takeover", { root });
  acknowledge("The lead is being replaced");
}

export async function releaseLead(host: Host): Promise<void> {
  await host.sidecar.request("autodev/releaseLead", { root: currentProject(host).root });
  acknowledge("Nobody leads until the next start");
}
