package protocol

// Pairing a phone.
const (
	// MethodPhone says which phone this machine is paired with, or what pairing one would mean.
	MethodPhone Method[Target, PhoneView] = "autodev/phone"
	// MethodPairPhone makes a topic, and sends a test notification to it. It stores nothing.
	MethodPairPhone Method[PairParams, PhoneOffer] = "autodev/pairPhone"
	// MethodAwaitPhone waits for the answer to this connection's last test, and then stores the pairing.
	MethodAwaitPhone Method[Target, Paired] = "autodev/awaitPhone"
	// MethodUnpairPhone forgets the phone, so that none of its buttons does anything.
	MethodUnpairPhone Method[Target, Empty] = "autodev/unpairPhone"
)

// DefaultPhoneServer is ntfy's public server.
const DefaultPhoneServer = "https://ntfy.sh"

// Phone is a pairing, less its credentials.
type Phone struct {
	Server string `json:"server"`
	// Approves is false for a phone that may only deny gates.
	Approves bool `json:"approves"`
	// Unsent counts the project's notifications that wait, and SendError says why the last try failed.
	Unsent    int    `json:"unsent,omitzero"`
	SendError string `json:"sendError,omitzero"`
}

// PhoneView has no Phone until one is paired.
type PhoneView struct {
	Phone *Phone `json:"phone,omitzero"`
	// Unconfined means that the project's agents have no sandbox, and so could read the topic.
	Unconfined bool `json:"unconfined,omitzero"`
	Shown
}

// PairParams are the user's choices for a new pairing.
type PairParams struct {
	Target
	// Server is the address of an ntfy server; absent for https://ntfy.sh.
	Server string `json:"server,omitzero"`
	// Token is an access token, if the server needs one.
	Token    string `json:"token,omitzero"`
	Approves bool   `json:"approves,omitzero"`
}

// PhoneOffer is what a phone subscribes to. Topic is a credential, and Link holds it.
type PhoneOffer struct {
	Server string `json:"server"`
	Topic  string `json:"topic"`
	Link   string `json:"link"`
	// TokenInButtons means that the server takes no answer without the access token.
	TokenInButtons bool `json:"tokenInButtons,omitzero"`
	Shown
}

// Paired is a phone that has answered its test.
type Paired struct {
	Phone
	Shown
}
