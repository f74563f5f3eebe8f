import { render } from "preact";
import { connect } from "./connection";
import "./styles/index.css";
import type { Transport } from "./transport";
import { Panel } from "./views/Panel";

export function mount(host: Transport): void {
  render(<Panel connection={connect(host)} />, document.body.appendChild(document.createElement("main")));
}
