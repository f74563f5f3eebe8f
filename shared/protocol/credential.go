package protocol

// Credential is a secret that a commit newly adds. It never holds the value.
type Credential struct {
	// Commit is absent for work that is not committed yet.
	Commit string `json:"commit,omitzero"`
	// Path starts at the top of the repository. It is absent if the secret is in the commit's message.
	Path string `json:"path,omitzero"`
	// Rule names what it is, such as "github-pat".
	Rule string `json:"rule"`
	// ID is what the user allows: git's name for the file's content, or for the commit if it is in the message.
	ID string `json:"id"`
}

// CredentialIDs lists what to allow.
func CredentialIDs(all []Credential) (ids []string) {
	for _, c := range all {
		ids = append(ids, c.ID)
	}
	return ids
}
