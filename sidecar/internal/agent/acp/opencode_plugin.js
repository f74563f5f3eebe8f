// What AutoDev adds to opencode for one turn.
const report = (kind, value) =>
  process.stdout.write(`autodev-${kind} ${JSON.stringify(value)}\n`);

export const AutoDev = async () => {
  let model;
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
        properties.part.type === "step-finish"
      ) {
        report("spent", {
          model,
          cost: properties.part.cost,
          tokens: properties.part.tokens,
        });
      }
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
