package protocol

// Variables in an agent's environment.
const (
	EnvBin         = "AUTODEV_BIN"
	EnvParticipant = "AUTODEV_PARTICIPANT"
	EnvRole        = "AUTODEV_ROLE"
	EnvModel       = "AUTODEV_MODEL"
	EnvEffort      = "AUTODEV_EFFORT"
	EnvAccount     = "AUTODEV_ACCOUNT"
	// EnvTask is a lane's task, and EnvPort a free port that is the lane's alone.
	EnvTask = "AUTODEV_TASK"
	EnvPort = "AUTODEV_PORT"
	// EnvRepo is the task's entry in the config's repos; empty in the project's own.
	EnvRepo = "AUTODEV_REPO"
	// EnvAccountDir holds the account's profile folder, for a program with no variable of its own for that.
	EnvAccountDir = "AUTODEV_ACCOUNT_DIR"
	// EnvUsersDataHome keeps the user's XDG_DATA_HOME for the commands of an opencode whose account has replaced it.
	EnvUsersDataHome = "AUTODEV_USERS_DATA_HOME"
	// EnvSocket and EnvToken lead `autodev mcp` and `autodev tool` to the turn's tools.
	EnvSocket = "AUTODEV_SOCKET"
	EnvToken  = "AUTODEV_TOKEN"
	// EnvRunDir holds the run's folder. It marks every process that the run's
	// agents and checks start, so that those left behind can be found.
	EnvRunDir = "AUTODEV_RUN_DIR"
	// EnvStep marks the processes of one turn, or one pass over the checks, so
	// that all of them can be ended if the daemon dies meanwhile.
	EnvStep = "AUTODEV_STEP"
)
