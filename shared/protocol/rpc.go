package protocol

//go:generate go run ./generate
//go:generate go run ../../sidecar/internal/project/configschema config.schema.json

// RPCVersion changes only if a client of the last version would break. New
// methods and fields leave it alone.
const RPCVersion = 1

// MaxPage is the most posts or events in one page or update.
const MaxPage = 500

// Method names a request with params P and result R.
type Method[P, R any] string

// Notification names a message from the server with params P.
type Notification[P any] string

// Empty is the params or result of a method that has none.
type Empty struct{}

// Target is the project, and the run, that a request is about.
type Target struct {
	// Root is a folder in the project, as an absolute path or a file: URI.
	// Empty means the first workspace folder, else the one the server started in.
	Root string `json:"root"`
	// Run is the RunView.run that the sender saw; absent for the project's current run.
	// One that has been archived since can be read, and refuses every change.
	Run string `json:"run,omitzero"`
}

// About lets a server find the project and the run of any params.
func (t Target) About() Target { return t }

// ServerInfo says what a server offers.
type ServerInfo struct {
	// Protocol is its RPCVersion, and Version that of the program.
	Protocol int      `json:"protocol"`
	Version  string   `json:"version"`
	Methods  []string `json:"methods"`
	// Roots lists the workspace folders, or else the folder that it started in.
	Roots []string `json:"roots"`
}

// ErrorKind names a failure that a client may want to handle.
type ErrorKind string

// The kinds of failure. Readers must treat those they do not know as ErrorOther.
const (
	ErrorOther       ErrorKind = "other"
	ErrorNotSetUp    ErrorKind = "notSetUp"
	ErrorNoGoal      ErrorKind = "noGoal"
	ErrorUnconfirmed ErrorKind = "unconfirmed"
	// ErrorEdited: things changed after the user was shown them, so show them again.
	ErrorEdited ErrorKind = "edited"
	// ErrorFinished: the run has completed, so there is nothing to start.
	ErrorFinished ErrorKind = "finished"
	// ErrorAgent: the caller was started by an agent.
	ErrorAgent ErrorKind = "agent"
)

// ErrorData is the data of a failed request, whose message is for the user to read.
type ErrorData struct {
	Kind ErrorKind `json:"kind"`
	// Receipt is set if the request was stored, and only the start after it failed.
	Receipt *Receipt `json:"receipt,omitzero"`
}
