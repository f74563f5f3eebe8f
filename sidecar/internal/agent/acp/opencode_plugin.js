// What AutoDev adds to opencode for one turn.
export const AutoDev = async () => ({
  // Over ACP, opencode says nothing while it waits to try a request again.
  event: async ({ event }) => {
    if (event.type === "session.status" && event.properties.status.type === "retry") {
      process.stdout.write(`autodev-retry ${JSON.stringify(event.properties.status)}\n`);
    }
  },
  // An account's folder is given as XDG_DATA_HOME, which other programs obey too.
  "shell.env": async (_, { env }) => {
    if (process.env.AUTODEV_USERS_DATA_HOME !== undefined) {
      env.XDG_DATA_HOME = process.env.AUTODEV_USERS_DATA_HOME || undefined;
    }
  },
});
