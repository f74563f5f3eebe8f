import { render } from "preact";
import { connect } from "./state/connection";
import "./styles/index.css";
import type { Transport } from "./transport";
import { MachineDialogs } from "./views/dialogs/MachineDialogs";
import { Panel } from "./views/Panel";

export function mount(host: Transport): void {
  const connection = connect(host);
  render(
    <>
      <Panel connection={connection} />
      <MachineDialogs connection={connection} />
    </>,
    document.body.appendChild(document.createElement("main")),
  );
}
