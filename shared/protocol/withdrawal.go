package protocol

// Withdrawal is the removal of an ended run's keys from etcd, and of its refs from the remote.
type Withdrawal struct {
	Run string `json:"run"`
	// Kept names the branches that now hold the work which only the remote had.
	Kept []string `json:"kept,omitzero"`
	// Error says why it is not finished. It is tried again later.
	Error string `json:"error,omitzero"`
}
