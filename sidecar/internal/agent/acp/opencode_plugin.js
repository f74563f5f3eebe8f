// What AutoDev adds to opencode for one turn.
import { existsSync, readFileSync } from "node:fs";

const report = (kind, value) =>
  process.stdout.write(`autodev-${kind} ${JSON.stringify(value)}\n`);

export const AutoDev = async () => {
  let model;
  // AutoDev leaves interjections in numbered files. These count those added to a result, and those that the model has had.
  let added = 0;
  let taken = 0;
  const nextFile = () => new URL(`interjection-${added}`, import.meta.url);
  const interjections = () => {
    let text = "";
    for (; existsSync(nextFile()); added++)
      text += readFileSync(nextFile(), "utf8");
    return text;
  };
  // This tells AutoDev that each request will be reported.
  report("spent", {});
  return {
    // Over ACP, opencode says nothing of a request's cost, or of a wait to try one again.
    event: async ({ event: { type, properties } }) => {
      if (type === "session.status" && properties.status.type === "retry") {
        report("retry", properties.status);
      } else if (type === "message.updated") {
        model = properties.info.modelID ?? model;
      } else if (
        type === "message.part.updated" &&
        properties.part.type === "step-start"
      ) {
        while (taken < added) report("taken", taken++);
      } else if (
        type === "message.part.updated" &&
        properties.part.type === "step-finish"
      ) {
        report("spent", {
          model,
          cost: properties.part.cost,
          tokens: properties.part.tokens,
        });
      }
    },
    // No hook runs after a call that fails, so a post cannot be left to AutoDev to refuse.
    "tool.execute.before": async ({ tool }) => {
      const text = tool === "autodev_post" && interjections();
      if (text)
        throw new Error(
          `Refused: not posted. Read this, act on it, and then post.\n\n${text}`,
        );
    },
    "tool.execute.after": async (_, result) => {
      const text = result && interjections();
      if (!text) return;
      // An MCP tool's result has parts. The text goes first, as a long result loses its end.
      if (Array.isArray(result.content))
        result.content.unshift({ type: "text", text });
      else result.output = `${result.output}\n\n${text}`;
    },
    "shell.env": async (_, { env }) => {
      env.OPENCODE_SERVER_PASSWORD = undefined;
      // An account's folder is given as XDG_DATA_HOME, which other programs obey too.
      if (process.env.AUTODEV_USERS_DATA_HOME !== undefined) {
        env.XDG_DATA_HOME = process.env.AUTODEV_USERS_DATA_HOME || undefined;
      }
    },
  };
};
